package vectors;

import harness.Program;
import java.util.Random;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorOperators;
import jdk.incubator.vector.VectorSpecies;

/** Loops as search engines, codecs and numerical libraries write them with the Vector API. */
public final class Kernels {
    private static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Integer> INTS = IntVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Long> LONGS = LongVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Float> FLOATS = FloatVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Double> DOUBLES = DoubleVector.SPECIES_PREFERRED;
    private static final int LENGTH = 1027;

    private static byte[] text = new byte[4 * LENGTH];
    private static byte[] weights = new byte[4 * LENGTH];
    private static int[] ints = new int[LENGTH];
    private static int[] results = new int[LENGTH];
    private static long[] words = new long[LENGTH];
    private static float[] xs = new float[LENGTH];
    private static float[] ys = new float[LENGTH];
    private static float[] zs = new float[LENGTH];
    private static double[] doubles = new double[LENGTH];

    static {
        Random random = new Random(5);
        random.nextBytes(weights);
        for (int i = 0; i < text.length; i++) {
            text[i] = (byte) ('a' + random.nextInt(26));
        }
        text[text.length - 100] = '"';
        for (int i = 0; i < LENGTH; i++) {
            ints[i] = random.nextInt(2000) - 1000;
            words[i] = random.nextLong();
            xs[i] = random.nextInt(64);
            ys[i] = random.nextInt(64);
            doubles[i] = random.nextInt(1000);
        }
    }

    private Kernels() {}

    public static Program vectorDot() {
        return () -> {
            float[] a = xs;
            float[] b = ys;
            FloatVector sums = FloatVector.zero(FLOATS);
            int i = 0;
            for (; i < FLOATS.loopBound(a.length); i += FLOATS.length()) {
                sums = FloatVector.fromArray(FLOATS, a, i).fma(FloatVector.fromArray(FLOATS, b, i), sums);
            }
            float sum = sums.reduceLanes(VectorOperators.ADD);
            for (; i < a.length; i++) {
                sum += a[i] * b[i];
            }
            return (long) sum;
        };
    }

    public static Program vectorAxpy() {
        return () -> {
            float[] a = xs;
            float[] b = ys;
            float[] c = zs;
            for (int i = 0; i < FLOATS.loopBound(a.length); i += FLOATS.length()) {
                FloatVector.fromArray(FLOATS, a, i).mul(3f).add(FloatVector.fromArray(FLOATS, b, i)).intoArray(c, i);
            }
            return (long) c[LENGTH / 2];
        };
    }

    public static Program vectorCosine() {
        return () -> {
            float[] a = xs;
            float[] b = ys;
            FloatVector products = FloatVector.zero(FLOATS);
            FloatVector left = products;
            FloatVector right = products;
            for (int i = 0; i < FLOATS.loopBound(a.length); i += FLOATS.length()) {
                FloatVector x = FloatVector.fromArray(FLOATS, a, i);
                FloatVector y = FloatVector.fromArray(FLOATS, b, i);
                products = products.add(x.mul(y));
                left = left.add(x.mul(x));
                right = right.add(y.mul(y));
            }
            double norms = (double) left.reduceLanes(VectorOperators.ADD) * right.reduceLanes(VectorOperators.ADD);
            return (long) (1e6 * products.reduceLanes(VectorOperators.ADD) / Math.sqrt(norms));
        };
    }

    public static Program vectorSumOfSquares() {
        return () -> {
            double[] a = doubles;
            double sum = 0;
            for (int i = 0; i < DOUBLES.loopBound(a.length); i += DOUBLES.length()) {
                DoubleVector x = DoubleVector.fromArray(DOUBLES, a, i);
                sum += x.mul(x).reduceLanes(VectorOperators.ADD);
            }
            return (long) sum;
        };
    }

    public static Program vectorClamp() {
        return () -> {
            int[] a = ints;
            int[] b = results;
            for (int i = 0; i < INTS.loopBound(a.length); i += INTS.length()) {
                IntVector.fromArray(INTS, a, i).max(-255).min(255).abs().intoArray(b, i);
            }
            return b[LENGTH / 2];
        };
    }

    public static Program vectorThreshold() {
        return () -> {
            float[] a = xs;
            float[] b = zs;
            for (int i = 0; i < FLOATS.loopBound(a.length); i += FLOATS.length()) {
                FloatVector x = FloatVector.fromArray(FLOATS, a, i);
                x.blend(0f, x.compare(VectorOperators.LT, 20f)).intoArray(b, i);
            }
            return (long) b[LENGTH / 2];
        };
    }

    public static Program vectorCountMatches() {
        return () -> {
            byte[] a = text;
            int count = 0;
            for (int i = 0; i < BYTES.loopBound(a.length); i += BYTES.length()) {
                count += ByteVector.fromArray(BYTES, a, i).eq((byte) 'e').trueCount();
            }
            return count;
        };
    }

    public static Program vectorFirstMatch() {
        return () -> {
            byte[] a = text;
            for (int i = 0; i < BYTES.loopBound(a.length); i += BYTES.length()) {
                ByteVector chunk = ByteVector.fromArray(BYTES, a, i);
                VectorMask<Byte> special = chunk.eq((byte) '"').or(chunk.eq((byte) '\\'));
                if (special.anyTrue()) {
                    return i + special.firstTrue();
                }
            }
            return -1;
        };
    }

    public static Program vectorByteDot() {
        return () -> {
            byte[] a = text;
            byte[] b = weights;
            ShortVector sums = ShortVector.zero(ShortVector.SPECIES_128);
            for (int i = 0; i < ByteVector.SPECIES_64.loopBound(a.length); i += 8) {
                var x = ByteVector.fromArray(ByteVector.SPECIES_64, a, i).castShape(ShortVector.SPECIES_128, 0);
                var y = ByteVector.fromArray(ByteVector.SPECIES_64, b, i).castShape(ShortVector.SPECIES_128, 0);
                sums = sums.add(x.mul(y));
            }
            return sums.reduceLanes(VectorOperators.ADD);
        };
    }

    public static Program vectorPolynomialHash() {
        return () -> {
            int[] a = ints;
            IntVector hashes = IntVector.zero(INTS);
            for (int i = 0; i < INTS.loopBound(a.length); i += INTS.length()) {
                hashes = hashes.mul(923521).add(IntVector.fromArray(INTS, a, i));
                hashes = hashes.lanewise(VectorOperators.XOR, hashes.lanewise(VectorOperators.LSHR, 15));
            }
            return hashes.reduceLanes(VectorOperators.XOR);
        };
    }

    public static Program vectorMaskedTail() {
        return () -> {
            int[] a = ints;
            IntVector sums = IntVector.zero(INTS);
            for (int i = 0; i < a.length; i += INTS.length()) {
                sums = sums.add(IntVector.fromArray(INTS, a, i, INTS.indexInRange(i, a.length)));
            }
            return sums.reduceLanes(VectorOperators.ADD);
        };
    }

    public static Program vectorHammingWeights() {
        return () -> {
            long[] a = words;
            LongVector sums = LongVector.zero(LONGS);
            for (int i = 0; i < LONGS.loopBound(a.length); i += LONGS.length()) {
                LongVector x = LongVector.fromArray(LONGS, a, i);
                LongVector pairs = x.sub(x.lanewise(VectorOperators.LSHR, 1).and(0x5555555555555555L));
                sums = sums.add(pairs.and(3));
            }
            return sums.reduceLanes(VectorOperators.ADD);
        };
    }
}
