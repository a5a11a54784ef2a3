package seaway;

import java.io.EOFException;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import jdk.internal.misc.Unsafe;
import jdk.vm.ci.code.BailoutException;
import seaway.Wire.Sent;

/** One inherited socket. The two sides take turns; {@link Wire} has the messages. */
final class Channel {
    /** Not that of {@link Jvmci}, whose failure a channel must be able to report. */
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET, INTS = Unsafe.ARRAY_INT_BASE_OFFSET;

    final Output answer = new Output();
    /** Descriptions of the ids that the answer is the first to name. */
    final Output definitions = new Output();
    /** How many words of {@link #definitions} are whole, should an error have cut the last one short. */
    int defined;
    /** From the opening message until the compiler is done. */
    boolean isInConversation;

    private final FileInputStream input;
    private final FileOutputStream output;
    private final int[] header = new int[3];
    /** For any larger transfer the JDK allocates a native buffer. */
    private final byte[] bytes = new byte[1 << 13];
    private int[] question = new int[1 << 11];
    private int next;
    private boolean ranOutOfHeap;

    Channel(int number) {
        FileDescriptor descriptor = descriptor(number);
        input = new FileInputStream(descriptor);
        output = new FileOutputStream(descriptor);
    }

    static FileDescriptor descriptor(int number) {
        FileDescriptor descriptor = new FileDescriptor();
        UNSAFE.putInt(descriptor, UNSAFE.objectFieldOffset(FileDescriptor.class, "fd"), number);
        return descriptor;
    }

    /** Makes an error the answer, and gives its kind. The compiler awaits one even if there is no memory for its text. */
    int explain(Throwable error) {
        int kind = Sent.PASSING_ERROR;
        try {
            ranOutOfHeap |= error instanceof OutOfMemoryError;
            if (error instanceof BailoutException bailout) {
                kind = bailout.isPermanent() ? Sent.REFUSAL : Sent.PASSING_ERROR;
            } else if (!(error instanceof VirtualMachineError || error instanceof Names.Unloaded)) {
                kind = Sent.ERROR;
            }
            answer.size = 0;
            answer.put(error.toString());
        } catch (Throwable e) {
            answer.size = 0;
        }
        return kind;
    }

    /** Whether that has happened since the last call. */
    boolean ranOutOfHeap() {
        boolean result = ranOutOfHeap;
        ranOutOfHeap = false;
        return result;
    }

    /** It allocates nothing, so a full heap cannot leave the compiler waiting. */
    void send(int kind) throws IOException {
        header[0] = kind;
        header[1] = defined;
        header[2] = answer.size;
        int filled = append(header, header.length, 0);
        filled = append(definitions.words, defined, filled);
        filled = append(answer.words, answer.size, filled);
        output.write(bytes, 0, filled);
        answer.size = 0;
        definitions.size = 0;
        defined = 0;
    }

    /** Copies words to the buffer, which is written out when full, and gives how many bytes it then holds. */
    private int append(int[] words, int count, int start) throws IOException {
        int filled = start;
        for (int done = 0; done < 4 * count; ) {
            if (filled == bytes.length) {
                output.write(bytes, 0, filled);
                filled = 0;
            }
            int length = Math.min(4 * count - done, bytes.length - filled);
            UNSAFE.copyMemory(words, INTS + done, bytes, BYTES + filled, length);
            done += length;
            filled += length;
        }
        return filled;
    }

    /** Reads a question. One that the heap has no room for is still consumed, so that the turns stay in step. */
    void receive() throws IOException {
        int have = 0;
        while (have < 4) {
            have += read(have);
        }
        int length = 4 + 4 * UNSAFE.getInt(bytes, BYTES);
        if (length > 4 * question.length) {
            try {
                question = new int[length / 2];
            } catch (OutOfMemoryError e) {
                while (have < length) {
                    have += read(0);
                }
                throw e;
            }
        }
        UNSAFE.copyMemory(bytes, BYTES, question, INTS, have);
        while (have < length) {
            int count = read(0);
            UNSAFE.copyMemory(bytes, BYTES, question, INTS + have, count);
            have += count;
        }
        next = 1;
    }

    int get() {
        return question[next++];
    }

    boolean getFlag() {
        return get() != 0;
    }

    long getLong() {
        return get() & 0xffffffffL | (long) get() << 32;
    }

    byte[] getBytes() {
        byte[] result = new byte[get()];
        copyTo(result, BYTES, result.length);
        return result;
    }

    String getString() {
        char[] result = new char[get() / 2];
        copyTo(result, Unsafe.ARRAY_CHAR_BASE_OFFSET, 2 * result.length);
        return new String(result);
    }

    private void copyTo(Object array, long base, int length) {
        UNSAFE.copyMemory(question, INTS + 4L * next, array, base, length);
        next += (length + 3) / 4;
    }

    private int read(int offset) throws IOException {
        int count = input.read(bytes, offset, bytes.length - offset);
        if (count < 0) {
            throw new EOFException();
        }
        return count;
    }
}
