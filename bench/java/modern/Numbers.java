package modern;

import harness.Program;
import java.util.Arrays;
import java.util.Random;

/** The arithmetic that has gained intrinsics since JDK 17. */
public final class Numbers implements Program {
    private final long[] longs = new long[500];
    private final int[] ints = new int[500];
    private final float[] floats = new float[500];
    private final short[] halves = new short[500];

    public Numbers() {
        Random random = new Random(13);
        for (int i = 0; i < longs.length; i++) {
            longs[i] = random.nextLong();
            ints[i] = random.nextInt() | 1;
            floats[i] = i % 50 == 0 ? Float.POSITIVE_INFINITY : random.nextFloat() * 1000;
        }
    }

    private long unsigned() {
        long sum = 0;
        for (int i = 0; i < longs.length; i++) {
            sum += Math.unsignedMultiplyHigh(longs[i], 0x9e3779b97f4a7c15L) + Long.remainderUnsigned(longs[i], ints[i]);
            sum += Integer.divideUnsigned(-1, ints[i]) + Long.compareUnsigned(longs[i], sum);
        }
        return sum;
    }

    private long rounded() {
        long sum = 0;
        for (int i = 0; i < floats.length; i++) {
            halves[i] = Float.floatToFloat16(floats[i]);
        }
        for (short half : halves) {
            float value = Float.float16ToFloat(half);
            sum += Float.isFinite(value) ? Math.round(value) : Math.clamp(sum, 0, 9);
        }
        return sum;
    }

    @Override
    public long run() {
        return unsigned() + rounded() + Arrays.hashCode(ints) + Arrays.hashCode(halves);
    }
}
