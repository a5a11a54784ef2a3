package live;

import java.math.BigInteger;

/** Arithmetic, bit operations and boxing, on every pair of some awkward values. */
final class IntrinsicNumbers {
    private static final long[] INTEGERS = {
        0, 1, -1, 2, 31, 32, 64, 127, 128, -128, -129, 0x8000, 46_341, Integer.MAX_VALUE, Integer.MIN_VALUE,
        1L << 32, 0x0123456789abcdefL, Long.MAX_VALUE, Long.MIN_VALUE,
    };
    private static final double[] REALS = {
        0.0, -0.0, 0.5, -0.5, 0.49999999999999994, 1, -1, 1.5, 2, -2.5, 0.1, 1e22, 0x1p52 + 1, Float.MAX_VALUE,
        Double.MIN_VALUE, -Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN,
    };

    static final class Integers {
        @Compiled
        static long[] ints(int a, int b) {
            return new long[] {
                Math.abs(a), Math.min(a, b), Math.max(a, b), Integer.numberOfLeadingZeros(a),
                Integer.numberOfTrailingZeros(a), Integer.bitCount(a), Integer.reverse(a), Integer.reverseBytes(a),
                Integer.rotateLeft(a, b), Integer.rotateRight(a, b), Integer.rotateLeft(a, 37),
                Short.reverseBytes((short) a), Character.reverseBytes((char) a),
            };
        }

        @Compiled
        static long[] longs(long a, long b) {
            return new long[] {
                Math.abs(a), Math.min(a, b), Math.max(a, b), Math.multiplyHigh(a, b), Long.numberOfLeadingZeros(a),
                Long.numberOfTrailingZeros(a), Long.bitCount(a), Long.reverse(a), Long.reverseBytes(a),
                Long.rotateLeft(a, (int) b), Long.rotateRight(a, (int) b), Long.rotateLeft(a, -7),
            };
        }

        @Compiled
        static long exact(int operation, long a, long b) {
            return switch (operation) {
                case 0 -> Math.addExact((int) a, (int) b);
                case 1 -> Math.subtractExact((int) a, (int) b);
                case 2 -> Math.multiplyExact((int) a, (int) b);
                case 3 -> Math.incrementExact((int) a);
                case 4 -> Math.decrementExact((int) a);
                case 5 -> Math.negateExact((int) a);
                case 6 -> Math.addExact(a, b);
                case 7 -> Math.subtractExact(a, b);
                case 8 -> Math.multiplyExact(a, b);
                case 9 -> Math.incrementExact(a);
                case 10 -> Math.decrementExact(a);
                default -> Math.negateExact(a);
            };
        }

        @Compiled
        static Object[] boxes(long value) {
            return new Object[] {(byte) value, (short) value, (char) value, (int) value, value};
        }

        static Object once() throws Throwable {
            return Sweep.run(Integers.class, Integers::sweep);
        }

        static void sweep(Sweep sweep) {
            for (long a : INTEGERS) {
                Object[] boxes = boxes(a), again = boxes(a);
                for (int i = 0; i < boxes.length; i++) {
                    sweep.under("boxes").add(boxes[i].toString()).add(boxes[i] == again[i]);
                }
                for (long b : INTEGERS) {
                    sweep.under("ints").add(ints((int) a, (int) b)).under("longs").add(longs(a, b));
                    exactWhereItFits(sweep, 0, Integer.SIZE, (int) a, (int) b);
                    exactWhereItFits(sweep, 6, Long.SIZE, a, b);
                }
            }
        }

        static void exactWhereItFits(Sweep sweep, int first, int bits, long a, long b) {
            BigInteger x = BigInteger.valueOf(a), y = BigInteger.valueOf(b), one = BigInteger.ONE;
            BigInteger[] results = {x.add(y), x.subtract(y), x.multiply(y), x.add(one), x.subtract(one), x.negate()};
            for (int i = 0; i < results.length; i++) {
                if (results[i].bitLength() < bits) {
                    sweep.under("exact").add(exact(first + i, a, b));
                }
            }
        }
    }

    static final class Reals {
        @Compiled
        static double[] doubles(double a, double b) {
            return new double[] {
                Math.abs(a), Math.min(a, b), Math.max(a, b), Math.sqrt(a), Math.floor(a), Math.ceil(a), Math.rint(a),
                StrictMath.sqrt(a), StrictMath.floor(a), Math.sin(a), Math.cos(a), Math.tan(a), Math.exp(a),
                Math.log(a), Math.log10(a), Math.pow(a, b), Math.pow(a, 2), Math.pow(a, 0.5),
            };
        }

        @Compiled
        static double[] floats(float a, float b) {
            return new double[] {Math.abs(a), Math.min(a, b), Math.max(a, b)};
        }

        @Compiled
        static double[] fused(double a, double b, double c) {
            return new double[] {Math.fma(a, b, c), Math.fma((float) a, (float) b, (float) c)};
        }

        @Compiled
        static long[] rawBits(long bits, double value) {
            return new long[] {
                Double.doubleToRawLongBits(value), Float.floatToRawIntBits((float) value),
                Double.doubleToRawLongBits(-Double.longBitsToDouble(bits)),
                Float.floatToRawIntBits(-Float.intBitsToFloat((int) bits)),
            };
        }

        static Object once() throws Throwable {
            return Sweep.run(Reals.class, Reals::sweep);
        }

        static void sweep(Sweep sweep) {
            for (int i = 0; i < REALS.length; i++) {
                double a = REALS[i];
                sweep.addEach("bits", rawBits(INTEGERS[i], a));
                for (double b : REALS) {
                    sweep.under("doubles").add(bits(doubles(a, b)));
                    sweep.under("floats").add(bits(floats((float) a, (float) b)));
                }
                // Only a fused operation sees what the rounded product lost.
                sweep.under("fma").add(bits(fused(a, 0.1, -(a * 0.1)))).add(bits(fused(a, -0.0, -0.0)));
            }
        }

        static long[] bits(double[] values) {
            long[] bits = new long[values.length];
            for (int i = 0; i < bits.length; i++) {
                bits[i] = Double.doubleToLongBits(values[i]);
            }
            return bits;
        }
    }
}
