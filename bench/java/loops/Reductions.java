package loops;

import harness.Program;
import java.util.Random;

/** Sums, extremes, counts, dot products, a search and a running total. */
public final class Reductions implements Program {
    private static final int LENGTH = 2003;

    private final int[] prices = new int[LENGTH];
    private final int[] amounts = new int[LENGTH];
    private final long[] flags = new long[LENGTH];
    private final double[] weights = new double[LENGTH];
    private final byte[] bytes = new byte[LENGTH];
    private final int[] totals = new int[LENGTH];
    private long stock;

    public Reductions() {
        Random random = new Random(23);
        random.nextBytes(bytes);
        for (int i = 0; i < LENGTH; i++) {
            prices[i] = random.nextInt(10_000);
            amounts[i] = random.nextInt(50);
            flags[i] = random.nextLong();
            weights[i] = random.nextDouble();
        }
    }

    private static long sum(int[] values) {
        long sum = 0;
        for (int value : values) {
            sum += value;
        }
        return sum;
    }

    private void restock(int[] deliveries) {
        for (int delivery : deliveries) {
            stock += delivery;
        }
    }

    private static int dot(int[] a, int[] b) {
        int sum = 0;
        for (int i = 0; i < a.length; i++) {
            sum += a[i] * b[i];
        }
        return sum;
    }

    private static int range(int[] values) {
        int least = Integer.MAX_VALUE;
        int greatest = Integer.MIN_VALUE;
        for (int value : values) {
            least = Math.min(least, value);
            greatest = Math.max(greatest, value);
        }
        return greatest - least;
    }

    private static long parity(long[] words) {
        long parity = 0;
        for (long word : words) {
            parity ^= word;
        }
        return parity;
    }

    private static double variance(double[] values) {
        double sum = 0;
        double squares = 0;
        for (double value : values) {
            sum += value;
            squares += value * value;
        }
        double mean = sum / values.length;
        return squares / values.length - mean * mean;
    }

    private static int countAbove(byte[] values, int threshold) {
        int count = 0;
        for (byte value : values) {
            if (value > threshold) {
                count++;
            }
        }
        return count;
    }

    private static void accumulate(int[] values, int[] totals) {
        totals[0] = values[0];
        for (int i = 1; i < values.length; i++) {
            totals[i] = totals[i - 1] + values[i];
        }
    }

    private static int firstAbove(int[] values, int threshold) {
        for (int i = 0; i < values.length; i++) {
            if (values[i] > threshold) {
                return i;
            }
        }
        return -1;
    }

    @Override
    public long run() {
        accumulate(amounts, totals);
        stock = 0;
        restock(amounts);
        return stock + sum(prices) + dot(prices, amounts) + range(prices) + parity(flags)
                + (long) (variance(weights) * 1e12) + countAbove(bytes, 20) + firstAbove(totals, 40_000);
    }
}
