package libraries;

import harness.Program;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import org.tukaani.xz.ArrayCache;
import org.tukaani.xz.BasicArrayCache;
import org.tukaani.xz.LZMA2Options;
import org.tukaani.xz.XZInputStream;
import org.tukaani.xz.XZOutputStream;

/** XZ for Java compresses a log and expands it again. */
public final class Xz implements Program {
    private final LZMA2Options options = new LZMA2Options(4);
    private final ArrayCache cache = new BasicArrayCache();
    private final byte[] log;

    public Xz() throws IOException {
        options.setDictSize(LZMA2Options.DICT_SIZE_MIN);
        StringBuilder lines = new StringBuilder();
        for (int i = 0; i < 100; i++) {
            lines.append("GET /items/").append(i * 7919 % 1000).append(i % 9 == 0 ? " 404\n" : " 200\n");
        }
        log = lines.toString().getBytes(StandardCharsets.UTF_8);
    }

    @Override
    public long run() throws IOException {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new XZOutputStream(packed, options, cache)) {
            out.write(log);
        }
        try (InputStream in = new XZInputStream(new ByteArrayInputStream(packed.toByteArray()), cache)) {
            return 10000L * packed.size() + in.readAllBytes().length;
        }
    }
}
