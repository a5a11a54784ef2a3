package seaway;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.Buffer;
import java.nio.channels.FileChannel;

/** Maps the inherited file in which compiled code logs its traps and counts its entries. */
final class SharedFile {
    /** The mapping lasts as long as this is reachable. */
    private static Buffer mapping;

    private SharedFile() {}

    static long map(int number, int size) {
        try (RandomAccessFile file = new RandomAccessFile("/proc/self/fd/" + number, "rw")) {
            mapping = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, size);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return Jvmci.UNSAFE.getLong(mapping, Jvmci.UNSAFE.objectFieldOffset(Buffer.class, "address"));
    }
}
