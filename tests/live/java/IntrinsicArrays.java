package live;

import java.lang.reflect.Array;
import java.util.Arrays;

/** Copying, comparing, hashing and filling arrays. */
final class IntrinsicArrays {
    private static final int MOST = 300;
    private static final byte[] BYTES = Sweep.noise(MOST);
    private static final char[] CHARS = new char[MOST];
    private static final short[] SHORTS = new short[MOST];
    private static final int[] INTS = new int[MOST];
    private static final long[] LONGS = new long[MOST];
    private static final float[] FLOATS = new float[MOST];
    private static final Integer[] BOXES = new Integer[MOST];

    static {
        for (int i = 0; i < MOST; i++) {
            LONGS[i] = (i + 1) * 0xc2b2ae3d27d4eb4fL;
            INTS[i] = (int) (LONGS[i] >> 32);
            CHARS[i] = (char) INTS[i];
            SHORTS[i] = (short) LONGS[i];
            FLOATS[i] = i % 7 == 3 ? Float.NaN : INTS[i];
            BOXES[i] = i % 9 == 0 ? null : Integer.valueOf(i);
        }
    }

    private static int[] unbox(Object[] boxes) {
        int[] values = new int[boxes.length];
        for (int i = 0; i < values.length; i++) {
            values[i] = boxes[i] == null ? -1 : (Integer) boxes[i];
        }
        return values;
    }

    static final class Copies {
        private static final int[][] STARTS = {{0, 1}, {1, 0}, {3, 20}, {20, 3}, {2, 72}};

        @Compiled
        static byte[] bytes(int size, int from, int to, int count) {
            byte[] array = Arrays.copyOf(BYTES, size);
            System.arraycopy(array, from, array, to, count);
            return array;
        }

        @Compiled
        static char[] chars(char[] array, int from, int to, int count) {
            char[] clone = array.clone();
            System.arraycopy(clone, from, clone, to, count);
            return clone;
        }

        @Compiled
        static long[] longs(int size, int from, int to, int count) {
            long[] array = new long[size];
            System.arraycopy(LONGS, from, array, to, count);
            return array;
        }

        @Compiled
        static Object[] references(Object[] source, int from, Object[] target, int to, int count) {
            System.arraycopy(source, from, target, to, count);
            return target.clone();
        }

        @Compiled
        static Object unknown(Object source, int from, Object target, int to, int count) {
            System.arraycopy(source, from, target, to, count);
            return target;
        }

        @Compiled
        static Object[] resized(Object[] source, int length) {
            return Arrays.copyOf(source, length);
        }

        @Compiled
        static byte[] constantCounts(byte[] a, int from, int to) {
            System.arraycopy(a, from, a, to, 0);
            System.arraycopy(a, from, a, to, 1);
            System.arraycopy(a, from + 1, a, to + 1, 3);
            System.arraycopy(a, from + 4, a, to + 4, 4);
            System.arraycopy(a, from + 8, a, to + 8, 7);
            System.arraycopy(a, from + 15, a, to + 15, 9);
            System.arraycopy(a, from + 24, a, to + 24, 16);
            System.arraycopy(a, 3, a, 50, 2);
            a[0] = a[to + 9];
            return a;
        }

        static Object once() throws Throwable {
            return Sweep.run(Copies.class, Copies::sweep, "java.util.Arrays::copyOf/3");
        }

        static void sweep(Sweep sweep) {
            for (int count : Sweep.LENGTHS) {
                for (int[] starts : STARTS) {
                    int from = starts[0], to = starts[1], size = Math.max(from, to) + count + count % 2;
                    sweep.under("bytes").add(bytes(size, from, to, count));
                    sweep.under("chars").add(chars(Arrays.copyOf(CHARS, size), from, to, count));
                }
                sweep.under("longs").add(longs(count + 3, 5, 2, count));
                sweep.under("unknown").add((int[]) unknown(INTS, 1, new int[count + 2], 2, count));
                Object[] boxes = resized(BOXES, count + 2);
                sweep.under("references").add(boxes instanceof Integer[]);
                sweep.add(unbox(references(boxes, count % 2, boxes, 1 - count % 2, count)));
                Object[] objects = references(BOXES, 1, new Object[count], 0, count);
                sweep.add(unbox(references(objects, 0, new Number[count + 1], 1, count)));
            }
            for (int[] starts : STARTS) {
                sweep.under("constant").add(constantCounts(BYTES.clone(), starts[0], starts[1]));
            }
        }
    }

    static final class Comparisons {
        private static final byte[] NONE = {}, ONE = Arrays.copyOf(BYTES, 1), THREE = Arrays.copyOf(BYTES, 3);
        private static final byte[] SEVEN = Arrays.copyOf(BYTES, 7), ELEVEN = Arrays.copyOf(BYTES, 11);
        private static final int[] FOUR = Arrays.copyOf(INTS, 4);

        @Compiled
        static long equal(byte[] a, byte[] b, char[] c, char[] d, int[] e, int[] f) {
            boolean[] all = {
                Arrays.equals(a, b), Arrays.equals(c, d), Arrays.equals(e, f), Arrays.equals(NONE, b),
                Arrays.equals(b, ONE), Arrays.equals(THREE, b), Arrays.equals(b, SEVEN), Arrays.equals(ELEVEN, b),
                Arrays.equals(f, FOUR),
            };
            long bits = 0;
            for (boolean one : all) {
                bits = 2 * bits + (one ? 1 : 0);
            }
            return bits;
        }

        @Compiled
        static long[] hashes(byte[] a, char[] b, short[] c, int[] d) {
            return new long[] {Arrays.hashCode(a), Arrays.hashCode(b), Arrays.hashCode(c), Arrays.hashCode(d)};
        }

        static Object once() throws Throwable {
            return Sweep.run(Comparisons.class, Comparisons::sweep, "java.util.Arrays::mismatch/2",
                    "java.util.Arrays::mismatch/6", "jdk.internal.util.ArraysSupport::mismatch/5");
        }

        static void sweep(Sweep sweep) {
            for (int length : Sweep.LENGTHS) {
                byte[] bytes = Arrays.copyOf(BYTES, length);
                char[] chars = Arrays.copyOf(CHARS, length);
                int[] ints = Arrays.copyOf(INTS, length);
                float[] floats = Arrays.copyOf(FLOATS, length);
                sweep.addEach("hashCode", hashes(bytes, chars, Arrays.copyOf(SHORTS, length), ints));
                sweep.under("equals").add(equal(bytes, bytes.clone(), chars, chars.clone(), ints, ints.clone()));
                sweep.add(equal(bytes, BYTES, chars, CHARS, ints, INTS));
                sweep.under("mismatch").add(Arrays.mismatch(bytes, BYTES)).add(Arrays.mismatch(ints, ints.clone()));
                for (int place : Sweep.places(length)) {
                    byte[] otherBytes = bytes.clone();
                    char[] otherChars = chars.clone();
                    int[] otherInts = ints.clone();
                    float[] otherFloats = floats.clone();
                    otherBytes[place] ^= 1 << place % 8;
                    otherChars[place] ^= 1 << place % 16;
                    otherInts[place] ^= 1 << (31 - place % 32);
                    otherFloats[place] = Float.intBitsToFloat(0x7fc00123);
                    sweep.under("equals").add(equal(bytes, otherBytes, chars, otherChars, ints, otherInts));
                    sweep.under("mismatch").add(Arrays.mismatch(bytes, otherBytes));
                    sweep.add(Arrays.mismatch(chars, otherChars)).add(Arrays.mismatch(ints, otherInts));
                    // The difference lies just before one range, and just after the other.
                    sweep.add(Arrays.mismatch(bytes, place + 1, length, otherBytes, place + 1, length));
                    sweep.add(Arrays.mismatch(bytes, 0, place, otherBytes, 0, place));
                    sweep.add(Arrays.mismatch(floats, 0, length, otherFloats, 0, length));
                }
            }
        }
    }

    static final class Fills {
        @Compiled
        static void fill(int from, int to, byte[] a, char[] b, int[] c, long[] d) {
            Arrays.fill(a, from, to, (byte) -3);
            Arrays.fill(b, from, to, '\u8765');
            Arrays.fill(c, from, to, 0x87654321);
            Arrays.fill(d, from, to, 0x8877665544332211L);
        }

        @Compiled
        static void fillAll(boolean[] a, short[] b, float[] c, double[] d) {
            Arrays.fill(a, true);
            Arrays.fill(b, (short) -2);
            Arrays.fill(c, -0f);
            Arrays.fill(d, Math.PI);
        }

        static Object once() throws Throwable {
            return Sweep.run(Fills.class, Fills::sweep);
        }

        static void sweep(Sweep sweep) {
            for (int count : Sweep.LENGTHS) {
                int from = count % 4, size = count + 5;
                byte[] a = new byte[size];
                char[] b = new char[size];
                int[] c = new int[size];
                long[] d = new long[size];
                fill(from, from + count, a, b, c, d);
                sweep.under("part").add(a).add(b).add(c).add(d);
                boolean[] e = new boolean[count];
                short[] f = new short[count];
                float[] g = new float[count];
                double[] h = new double[count];
                fillAll(e, f, g, h);
                sweep.under("whole");
                for (int i = 0; i < count; i++) {
                    sweep.add(e[i]).add(f[i] + Float.floatToRawIntBits(g[i]) + Double.doubleToRawLongBits(h[i]));
                }
            }
        }
    }

    static final class Reflection {
        @Compiled
        static Object make(Class<?> component, int length) {
            return Array.newInstance(component, length);
        }

        @Compiled
        static int length(Object array) {
            return Array.getLength(array);
        }

        static String failure(Class<?> component, int length) {
            try {
                return make(component, length).getClass().getName();
            } catch (RuntimeException thrown) {
                return thrown.toString();
            }
        }

        static Object once() throws Throwable {
            return Sweep.run(Reflection.class, sweep -> {
                for (Class<?> component : new Class<?>[] {Object.class, int.class, int[].class, Fills.class}) {
                    Object array = make(component, component.getName().length());
                    sweep.under("made").add(array.getClass().getName()).add(length(array));
                }
                sweep.under("refused").add(failure(null, 1)).add(failure(void.class, 1)).add(failure(Object.class, -1));
                sweep.under("length").add(length(LONGS)).add(length(new boolean[0]));
            });
        }
    }
}
