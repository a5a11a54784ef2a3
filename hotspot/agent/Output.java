package seaway;

import jdk.internal.misc.Unsafe;

/** A growing run of 32-bit words on their way to the compiler. */
final class Output {
    private static final Unsafe UNSAFE = Unsafe.getUnsafe();

    int[] words = new int[1024];
    int size;

    void put(int word) {
        if (size == words.length) {
            reserve(1);
        }
        words[size++] = word;
    }

    void put(boolean flag) {
        put(flag ? 1 : 0);
    }

    void put(long value) {
        put((int) value);
        put((int) (value >>> 32));
    }

    /** Strings travel as UTF-16, which needs no encoder. */
    void put(String text) {
        putBytes(text.toCharArray(), Unsafe.ARRAY_CHAR_BASE_OFFSET, 2 * text.length());
    }

    void put(byte[] bytes) {
        putBytes(bytes, Unsafe.ARRAY_BYTE_BASE_OFFSET, bytes.length);
    }

    private void putBytes(Object array, long offset, int length) {
        put(length);
        int count = (length + 3) / 4;
        reserve(count);
        UNSAFE.copyMemory(array, offset, words, Unsafe.ARRAY_INT_BASE_OFFSET + 4L * size, length);
        size += count;
    }

    private void reserve(int count) {
        if (size + count > words.length) {
            int[] larger = new int[2 * (size + count)];
            System.arraycopy(words, 0, larger, 0, size);
            words = larger;
        }
    }
}
