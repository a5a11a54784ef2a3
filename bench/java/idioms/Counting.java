package idioms;

import harness.Program;

/** The many ways to write a loop. */
public final class Counting {
    private Counting() {}

    public static Program countDown() {
        int[] from = Data.ints(2000, 1000);
        int[] to = new int[2000];
        return () -> {
            for (int i = from.length - 1; i >= 0; i--) {
                to[i] = from[i] * 3 + 1;
            }
            return to[0] + to[1999];
        };
    }

    public static Program countDownSum() {
        int[] values = Data.ints(3000, 1000);
        return () -> {
            int sum = 0;
            for (int i = values.length; i-- > 0; ) {
                sum += values[i];
            }
            return sum;
        };
    }

    public static Program unrolledByHand() {
        float[] x = Data.floats(2000);
        float[] y = new float[2000];
        return () -> {
            for (int i = 0; i < x.length - 3; i += 4) {
                y[i] = 2.5f * x[i];
                y[i + 1] = 2.5f * x[i + 1];
                y[i + 2] = 2.5f * x[i + 2];
                y[i + 3] = 2.5f * x[i + 3];
            }
            return (long) (y[3] + y[1999]);
        };
    }

    public static Program untilEqual() {
        int[] values = Data.ints(2000, 1000);
        int[] bounds = {3, 1990};
        return () -> {
            int sum = 0;
            for (int i = bounds[0]; i != bounds[1]; i++) {
                sum += values[i];
            }
            return sum;
        };
    }

    public static Program inclusiveLimit() {
        long[] prefix = new long[1501];
        int[] values = Data.ints(1500, 1000);
        return () -> {
            for (int i = 1; i <= values.length; i++) {
                prefix[i] = prefix[i - 1] + values[i - 1];
            }
            return prefix[1500];
        };
    }

    public static Program twoPointers() {
        int[] values = Data.ints(2000, 1000);
        return () -> {
            for (int turn = 0; turn < 2; turn++) {
                for (int low = 0, high = values.length - 1; low < high; low++, high--) {
                    int kept = values[low];
                    values[low] = values[high];
                    values[high] = kept;
                }
            }
            return values[5];
        };
    }

    public static Program secondCounter() {
        short[] samples = new short[3000];
        int[] source = Data.ints(3000, 30000);
        int[] offsets = {7, 19};
        return () -> {
            int from = offsets[0];
            int to = offsets[1];
            for (int left = 2900; left > 0; left--) {
                samples[to++] = (short) (source[from++] >> 1);
            }
            return samples[19] + samples[2900];
        };
    }

    public static Program longCounter() {
        int[] values = Data.ints(2000, 1000);
        return () -> {
            long sum = 0;
            for (long i = 0; i < values.length; i++) {
                sum += values[(int) i];
            }
            return sum;
        };
    }

    private static final class Cursor {
        final byte[] input = Data.text(300).getBytes();
        int position;
    }

    public static Program counterInField() {
        Cursor cursor = new Cursor();
        return () -> {
            int sum = 0;
            for (cursor.position = 0; cursor.position < cursor.input.length; cursor.position++) {
                sum += cursor.input[cursor.position];
            }
            return sum;
        };
    }

    public static Program onlySteps() {
        int[] lengths = Data.ints(100, 300);
        return () -> {
            long sum = 0;
            for (int length : lengths) {
                int offset = 0;
                for (int i = 0; i < length; i++) {
                    offset += 12;
                }
                sum += offset;
            }
            return sum;
        };
    }

    private static final class Log {
        static final boolean ENABLED = Boolean.getBoolean("idioms.log");

        static void trace(int value) {
            if (ENABLED) {
                System.err.println(value);
            }
        }
    }

    public static Program disabledLogging() {
        int[] lengths = Data.ints(100, 300);
        return () -> {
            long sum = 0;
            for (int length : lengths) {
                for (int i = 0; i < length && i < 250; i++) {
                    Log.trace(i);
                }
                sum += length;
            }
            return sum;
        };
    }

    public static Program onlyToggles() {
        int[] lengths = Data.ints(100, 100);
        return () -> {
            long sum = 0;
            for (int length : lengths) {
                boolean even = true;
                for (int i = 0; i < length; i++) {
                    even = !even;
                }
                sum += even ? 1 : 0;
            }
            return sum;
        };
    }

    public static Program nineTrips() {
        int[] seeds = Data.ints(200, 1000);
        return () -> {
            long sum = 0;
            for (int seed : seeds) {
                int power = 1;
                for (int i = 0; i < 9; i++) {
                    power = power * 3 + i;
                }
                sum += seed * power;
            }
            return sum;
        };
    }

    public static Program sixteenRounds() {
        int[] blocks = Data.ints(60, Integer.MAX_VALUE);
        return () -> {
            long sum = 0;
            for (int block : blocks) {
                for (int round = 0; round < 16; round++) {
                    block = Integer.rotateLeft(block, round) ^ 0x9e3779b9 * round;
                }
                sum += block;
            }
            return sum;
        };
    }

    public static Program strideOfThree() {
        byte[] pixels = Data.bytes(3000);
        byte[] grey = new byte[1000];
        return () -> {
            for (int at = 0, i = 0; at + 2 < pixels.length; at += 3) {
                int sum = 77 * (pixels[at] & 0xff) + 150 * (pixels[at + 1] & 0xff) + 29 * (pixels[at + 2] & 0xff);
                grey[i++] = (byte) (sum >> 8);
            }
            return grey[0] + grey[999];
        };
    }

    public static Program conditionalStore() {
        int[] source = Data.ints(2000, 1000);
        int[] values = new int[2000];
        return () -> {
            System.arraycopy(source, 0, values, 0, source.length);
            for (int i = 0; i < values.length; i++) {
                if (values[i] > 800) {
                    values[i] = 800;
                }
            }
            return values[3] + values[1999];
        };
    }

    public static Program linearSearch() {
        int[] values = Data.ints(300, 100000);
        return () -> {
            long sum = 0;
            for (int wanted = 0; wanted < values.length; wanted += 30) {
                int at = 0;
                while (at < values.length && values[at] != values[wanted]) {
                    at++;
                }
                sum += at;
            }
            return sum;
        };
    }

    public static Program shiftRight() {
        int[] values = new int[2000];
        return () -> {
            for (int i = values.length - 1; i > 0; i--) {
                values[i] = values[i - 1];
            }
            return values[7];
        };
    }
}
