package seaway.run;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;

/** Commands the emulator's instruction counter, {@code counter.c}, which watches for seeks to these offsets. */
final class Counter {
    static final long ARM = 0x5ea000000001L;
    static final long START = ARM + 1;
    static final long STOP = ARM + 2;
    static final long DUMP = ARM + 3;
    static final long START_ALL_THREADS = ARM + 4;

    /** Null if nothing is counted. */
    private final RandomAccessFile file;

    Counter(boolean isOn) throws IOException {
        file = isOn ? new RandomAccessFile("/dev/null", "r") : null;
    }

    void command(long command) {
        try {
            if (file != null) {
                file.seek(command);
            }
        } catch (IOException problem) {
            throw new UncheckedIOException(problem);
        }
    }
}
