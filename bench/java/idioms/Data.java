package idioms;

import java.util.Random;

/** Inputs that are the same in every launch. */
final class Data {
    private Data() {}

    static int[] ints(int count, int bound) {
        Random random = new Random(count * 31L + bound);
        int[] values = new int[count];
        for (int i = 0; i < count; i++) {
            values[i] = random.nextInt(bound);
        }
        return values;
    }

    static long[] longs(int count) {
        Random random = new Random(count);
        long[] values = new long[count];
        for (int i = 0; i < count; i++) {
            values[i] = random.nextLong();
        }
        return values;
    }

    static byte[] bytes(int count) {
        byte[] values = new byte[count];
        new Random(count).nextBytes(values);
        return values;
    }

    /** From -100 to 100. */
    static double[] doubles(int count) {
        Random random = new Random(count);
        double[] values = new double[count];
        for (int i = 0; i < count; i++) {
            values[i] = random.nextDouble() * 200 - 100;
        }
        return values;
    }

    static float[] floats(int count) {
        double[] wide = doubles(count);
        float[] values = new float[count];
        for (int i = 0; i < count; i++) {
            values[i] = (float) wide[i];
        }
        return values;
    }

    /** Of two to nine small letters. */
    static String[] words(int count) {
        Random random = new Random(count);
        String[] words = new String[count];
        for (int i = 0; i < count; i++) {
            char[] letters = new char[2 + random.nextInt(8)];
            for (int at = 0; at < letters.length; at++) {
                letters[at] = (char) ('a' + random.nextInt(26));
            }
            words[i] = new String(letters);
        }
        return words;
    }

    static String text(int words) {
        return String.join(" ", words(words));
    }
}
