package live;

import static jdk.incubator.vector.VectorOperators.*;

import java.lang.reflect.Array;
import java.util.function.IntFunction;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.DoubleVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.Vector;
import jdk.incubator.vector.VectorMask;
import jdk.incubator.vector.VectorShuffle;
import jdk.incubator.vector.VectorSpecies;

/**
 * The operations of the Vector API, for any species. It has no lambda or nested class, since {@link Vectors} copies it.
 * A method whose name begins with "unboxed" must be compiled to code that allocates nothing.
 */
@SuppressWarnings({"unchecked", "rawtypes"})
final class VectorKernels implements IntFunction<Object> {
    private static final VectorSpecies S = Vectors.species;
    private static final Class<?> TYPE = S.elementType();
    private static final int LANES = S.length();
    private static final boolean IS_REAL = TYPE == float.class || TYPE == double.class;
    private static final VectorSpecies BYTES = S.withLanes(byte.class);
    private static final VectorSpecies INTS = S.withLanes(int.class);
    private static final VectorSpecies LONGS = S.withLanes(long.class);
    private static final VectorSpecies DOUBLES = S.withLanes(double.class);
    private static final Vector SEVENS = S.broadcast(7);
    private static final VectorMask SOME = VectorMask.fromLong(S, 0x5a5a5a5a5a5a5a5dL);
    private static final VectorShuffle REVERSED = S.iotaShuffle(LANES - 1, -1, true);

    private final Object a = Vectors.numbers(TYPE, 1);
    private final Object b = Vectors.numbers(TYPE, 2);
    private final Object out = Array.newInstance(TYPE, 24 * LANES);
    private final Object bits = Array.newInstance(TYPE, 12 * LANES);
    private final Object chosen = Array.newInstance(TYPE, 4 * LANES);
    private final byte[] bytes = new byte[2 * BYTES.length()];
    private final int[] ints = new int[INTS.length()];
    private final long[] longs = new long[LONGS.length()];
    private final double[] doubles = new double[DOUBLES.length()];
    private final long[] scalars = new long[24];
    private Vector escaped;
    private VectorMask escapedMask;

    @Override
    public Object apply(int rare) {
        Object[] results = new Object[2];
        for (int half = 0; half < 2; half++) {
            int at = half * 64;
            unboxedArithmetic(at);
            unboxedBits(at);
            unboxedMasks(at);
            unboxedReductions(at);
            conversions(at);
            shuffles(at);
            unboxedLoop(rare);
            acrossCalls(at);
            escapes(at);
            maskedAccesses(at);
            results[half] = Vectors.hashes(out, bits, chosen, bytes, ints, longs, doubles, scalars);
        }
        return java.util.Arrays.asList(results);
    }

    private void unboxedArithmetic(int at) {
        Vector x = load(a, at);
        Vector y = load(b, at);
        store(x.add(y), out, 0);
        store(x.sub(y), out, 1);
        store(x.mul(y), out, 2);
        store(x.min(y), out, 3);
        store(x.max(SEVENS), out, 4);
        store(x.neg(), out, 5);
        store(x.abs(), out, 6);
        store(x.addIndex(1), out, 7);
        store(S.zero().neg().addIndex(-1), out, 17);
        if (IS_REAL) {
            store(x.div(y), out, 8);
            store(x.lanewise(SQRT), out, 9);
            store(x.lanewise(FMA, y, SEVENS), out, 10);
        }
    }

    private void unboxedBits(int at) {
        Vector x = load(a, at);
        Vector y = load(b, at);
        store(x, bits, 0);
        if (!IS_REAL) {
            store(x.lanewise(AND, y).lanewise(NOT), bits, 1);
            store(x.lanewise(XOR, y), bits, 2);
            store(x.lanewise(LSHL, y), bits, 3);
            store(x.lanewise(ASHR, y), bits, 4);
            store(x.lanewise(LSHR, y), bits, 5);
            store(x.lanewise(LSHR, 3), bits, 6);
            store(x.lanewise(ASHR, at / 32 + 1), bits, 7);
            store(x.lanewise(ROL, 5), bits, 8);
            store(x.lanewise(ROR, y), bits, 9);
        }
    }

    private void unboxedMasks(int at) {
        Vector x = load(a, at);
        Vector y = load(b, at);
        VectorMask less = x.compare(LT, y);
        VectorMask others = x.compare(GE, SEVENS).or(x.compare(EQ, y));
        store(x.blend(y, less), chosen, 0);
        store(x.blend(y, others.and(SOME).not()), chosen, 1);
        store(x.lanewise(SUB, y, x.compare(NE, y).and(x.compare(LE, SEVENS))), chosen, 2);
        scalars[0] = less.trueCount();
        scalars[1] = others.firstTrue();
        scalars[2] = less.lastTrue();
        scalars[3] = (less.anyTrue() ? 1 : 0) + (others.allTrue() ? 2 : 0) + (less.or(less.not()).allTrue() ? 4 : 0);
    }

    private void unboxedReductions(int at) {
        Vector x = load(a, at);
        scalars[4] = reduce(x, ADD);
        scalars[5] = reduce(x, MUL);
        scalars[6] = reduce(x, MIN);
        scalars[7] = reduce(x, MAX);
        if (!IS_REAL) {
            scalars[8] = reduce(x, AND) + 3 * reduce(x, OR) + 5 * reduce(x, XOR);
        }
    }

    private void shuffles(int at) {
        Vector x = load(a, at);
        Vector y = load(b, at);
        store(x.rearrange(REVERSED), out, 18);
        store(x.rearrange(S.iotaShuffle(at + 1, 3, true), x.lt(y)), out, 19);
        store(x.slice(LANES / 2, y), out, 20);
        store(REVERSED.toVector().selectFrom(y), out, 21);
        store(x.toShuffle().toVector(), out, 22);
        scalars[15] = y.toShuffle().toString().hashCode();
    }

    private void conversions(int at) {
        Vector x = load(a, at);
        ((ByteVector) x.castShape(BYTES, 0)).intoArray(bytes, 0);
        x.reinterpretAsBytes().intoArray(bytes, BYTES.length());
        ((IntVector) x.castShape(INTS, 0)).intoArray(ints, 0);
        ((LongVector) x.castShape(LONGS, 0)).intoArray(longs, 0);
        ((DoubleVector) x.castShape(DOUBLES, 0)).withLane(0, at).intoArray(doubles, 0);
        scalars[9] = x.compare(GT, SEVENS).toLong();
        scalars[10] = x.reinterpretAsInts().lane(1) + x.reinterpretAsBytes().lane(BYTES.length() - 1);
        store(x.blend(SEVENS, S.indexInRange(at, 65)), chosen, 3);
    }

    /** The rare path deoptimises, and the interpreter goes on with two vectors and a mask. */
    private void unboxedLoop(int rare) {
        Vector sums = S.zero();
        Vector least = sums;
        for (int i = 0; i < 32 || i == 0; i += LANES) {
            Vector x = load(a, i);
            VectorMask isLess = x.lt(least);
            if (rare != 0) {
                scalars[11] = isLess.toLong() + x.toString().hashCode() + sums.toString().hashCode();
            }
            sums = sums.add(x);
            least = least.blend(x, isLess);
        }
        store(sums, out, 11);
        store(least, out, 12);
    }

    private void acrossCalls(int at) {
        Vector x = load(a, at).add(load(b, at));
        VectorMask isLess = x.lt(SEVENS);
        scalars[12] = Double.doubleToLongBits(Math.sin(at)) + Long.toString(at * 1000003L).hashCode();
        escaped = null;
        store(x.blend(SEVENS, isLess), out, 13);
    }

    private void escapes(int at) {
        escaped = load(a, at).sub(SEVENS);
        escapedMask = escaped.lt(SEVENS);
        scalars[13] = escaped.toString().hashCode() + escapedMask.toString().hashCode();
        store(escaped.blend(SEVENS, escapedMask), out, 14);
    }

    /** The array ends within the second vector. */
    private void maskedAccesses(int at) {
        if (TYPE == int.class) {
            int[] from = java.util.Arrays.copyOf((int[]) a, LANES + 1);
            for (int i = 0; i < from.length; i += LANES) {
                VectorMask<Integer> isInRange = S.indexInRange(i, from.length);
                IntVector x = IntVector.fromArray(S, from, i, isInRange).add(at);
                x.intoArray(from, i, isInRange);
                x.intoArray((int[]) out, 15 * LANES + i, x.lt(0));
            }
            scalars[14] = java.util.Arrays.hashCode(from);
        }
    }

    private static Vector load(Object array, int at) {
        return S.fromArray(array, at);
    }

    private static void store(Vector vector, Object array, int slot) {
        int at = slot * LANES;
        if (TYPE == byte.class) {
            ((ByteVector) vector).intoArray((byte[]) array, at);
        } else if (TYPE == short.class) {
            ((ShortVector) vector).intoArray((short[]) array, at);
        } else if (TYPE == int.class) {
            ((IntVector) vector).intoArray((int[]) array, at);
        } else if (TYPE == long.class) {
            ((LongVector) vector).intoArray((long[]) array, at);
        } else if (TYPE == float.class) {
            ((FloatVector) vector).intoArray((float[]) array, at);
        } else {
            ((DoubleVector) vector).intoArray((double[]) array, at);
        }
    }

    private static long reduce(Vector vector, Associative op) {
        if (TYPE == float.class) {
            return Float.floatToIntBits(((FloatVector) vector).reduceLanes(op));
        } else if (TYPE == double.class) {
            return Double.doubleToLongBits(((DoubleVector) vector).reduceLanes(op));
        }
        return vector.reduceLanesToLong(op);
    }
}
