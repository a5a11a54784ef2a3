package idioms;

import harness.Program;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.Random;
import java.util.SplittableRandom;

/** Numbers, from single bits to decimals and dates. */
public final class Arithmetic {
    private Arithmetic() {}

    public static Program roundAll() {
        float[] values = Data.floats(1000);
        int[] rounded = new int[1000];
        return () -> {
            for (int i = 0; i < values.length; i++) {
                rounded[i] = Math.round(values[i]);
            }
            return rounded[3] + rounded[999];
        };
    }

    public static Program signs() {
        double[] values = Data.doubles(500);
        return () -> {
            double sum = 0;
            for (double value : values) {
                sum += Math.signum(value) + Math.copySign(0.5, value);
            }
            return (long) sum;
        };
    }

    public static Program bitCounts() {
        int[] masks = Data.ints(2000, Integer.MAX_VALUE);
        int[] counts = new int[2000];
        return () -> {
            for (int i = 0; i < masks.length; i++) {
                counts[i] = Integer.bitCount(masks[i]);
            }
            return counts[3] + counts[1999];
        };
    }

    public static Program hammingDistance() {
        long[] a = Data.longs(1000);
        long[] b = Data.longs(1001);
        return () -> {
            int distance = 0;
            for (int i = 0; i < a.length; i++) {
                distance += Long.bitCount(a[i] ^ b[i]);
            }
            return distance;
        };
    }

    public static Program convertSamples() {
        int[] samples = Data.ints(1500, 30000);
        double[] scaled = new double[1500];
        float[] narrowed = new float[1500];
        return () -> {
            for (int i = 0; i < samples.length; i++) {
                scaled[i] = samples[i] / 32768.0;
            }
            for (int i = 0; i < scaled.length; i++) {
                narrowed[i] = (float) scaled[i];
            }
            return (long) (1000 * narrowed[1499]);
        };
    }

    public static Program unsignedOrder() {
        long[] values = Data.longs(600);
        return () -> {
            long sum = 0;
            for (int i = 1; i < values.length; i++) {
                sum += Long.compareUnsigned(values[i], values[i - 1]) + Integer.compare((int) values[i], i);
            }
            return sum;
        };
    }

    public static Program floorModulo() {
        int[] values = Data.ints(500, 100000);
        return () -> {
            long sum = 0;
            for (int value : values) {
                sum += Math.floorMod(value - 50000, 360) + Math.floorDiv(value - 50000, 7);
            }
            return sum;
        };
    }

    public static Program modularPower() {
        int[] bases = Data.ints(20, 1000000);
        return () -> {
            long sum = 0;
            for (int base : bases) {
                long result = 1;
                long square = base;
                for (long exponent = 1_000_000_005L; exponent > 0; exponent >>= 1) {
                    if ((exponent & 1) == 1) {
                        result = result * square % 1_000_000_007L;
                    }
                    square = square * square % 1_000_000_007L;
                }
                sum += result;
            }
            return sum;
        };
    }

    public static Program money() {
        int[] cents = Data.ints(20, 100000);
        BigDecimal rate = new BigDecimal("1.0825");
        return () -> {
            BigDecimal total = BigDecimal.ZERO;
            for (int amount : cents) {
                total = total.add(BigDecimal.valueOf(amount, 2).multiply(rate).setScale(2, RoundingMode.HALF_EVEN));
            }
            return total.unscaledValue().longValue();
        };
    }

    public static Program workingDays() {
        LocalDate start = LocalDate.of(2020, 1, 1);
        return () -> {
            long days = 0;
            for (LocalDate day = start; day.getMonthValue() < 3; day = day.plusDays(1)) {
                days += day.getDayOfWeek().getValue() < 6 ? 1 : 0;
            }
            return days;
        };
    }

    public static Program dice() {
        return () -> {
            Random old = new Random(1);
            SplittableRandom modern = new SplittableRandom(1);
            long sum = 0;
            for (int i = 0; i < 150; i++) {
                sum += old.nextInt(6) + modern.nextInt(6) + (modern.nextDouble() < 0.5 ? 1 : 0);
            }
            return sum;
        };
    }

    public static Program extremes() {
        double[] values = Data.doubles(1500);
        return () -> {
            double least = Double.POSITIVE_INFINITY;
            double most = Double.NEGATIVE_INFINITY;
            for (double value : values) {
                least = Math.min(least, value);
                most = Math.max(most, value);
            }
            return (long) (1000 * (most - least));
        };
    }
}
