package loops;

import harness.Program;
import java.util.Random;

/** Maps over floats, doubles, ints and longs, with conversions between them and a short filter. */
public final class Signals implements Program {
    private static final int LENGTH = 1501;

    private final float[] input = new float[LENGTH];
    private final float[] taps = {0.1f, 0.2f, 0.4f, 0.2f, 0.1f};
    private final float[] smooth = new float[LENGTH];
    private final double[] phase = new double[LENGTH];
    private final double[] power = new double[LENGTH];
    private final int[] levels = new int[LENGTH];
    private final long[] stamps = new long[LENGTH];

    public Signals() {
        Random random = new Random(22);
        for (int i = 0; i < LENGTH; i++) {
            input[i] = random.nextFloat() * 2 - 1;
            phase[i] = random.nextDouble();
        }
    }

    private static void filter(float[] in, float[] taps, float[] out) {
        for (int i = 0; i + taps.length <= in.length; i++) {
            float sum = 0;
            for (int k = 0; k < taps.length; k++) {
                sum += in[i + k] * taps[k];
            }
            out[i] = sum;
        }
        for (int i = in.length - taps.length + 1; i < out.length; i++) {
            out[i] = 0;
        }
    }

    private static void addScaled(float[] to, float factor, float[] from) {
        for (int i = 0; i < to.length; i++) {
            to[i] += factor * from[i];
        }
    }

    private static void magnitude(float[] real, double[] imaginary, double[] out) {
        for (int i = 0; i < out.length; i++) {
            double x = real[i];
            out[i] = Math.sqrt(x * x + imaginary[i] * imaginary[i]);
        }
    }

    private static void normalise(double[] values, double offset, double scale) {
        for (int i = 0; i < values.length; i++) {
            values[i] = Math.abs(values[i] - offset) * scale;
        }
    }

    private static void quantise(double[] in, int[] out) {
        for (int i = 0; i < in.length; i++) {
            out[i] = (int) in[i];
        }
    }

    private static void toGrayCode(int[] values) {
        for (int i = 0; i < values.length; i++) {
            values[i] ^= values[i] >>> 1;
        }
    }

    private static void stamp(int[] in, long epoch, long[] out) {
        for (int i = 0; i < in.length; i++) {
            out[i] = epoch + ((long) in[i] << 20);
        }
    }

    @Override
    public long run() {
        filter(input, taps, smooth);
        addScaled(smooth, 0.25f, input);
        magnitude(smooth, phase, power);
        normalise(power, 0.5, 4096);
        quantise(power, levels);
        toGrayCode(levels);
        stamp(levels, 1_700_000_000_000L, stamps);
        long checksum = 0;
        for (long stamp : stamps) {
            checksum += stamp;
        }
        return checksum;
    }
}
