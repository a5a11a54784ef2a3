package live;

import static live.Cases.all;
import static live.Cases.outcome;

import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.RandomAccess;
import javax.crypto.Cipher;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** What JDK 21 added to the language, and what it changed under the library. */
final class Patterns {
    sealed interface Term {}
    record Number(int value) implements Term {}
    record Sum(Term left, Term right) implements Term {}
    record Negation(Term term) implements Term {}

    static final class Switches {
        @Compiled
        static int evaluate(Term term) {
            return switch (term) {
                case Number(int value) -> value;
                case Sum(Number(int value), Term right) when value == 0 -> evaluate(right);
                case Sum(Term left, Term right) -> evaluate(left) + evaluate(right);
                case Negation(Negation(Term inner)) -> evaluate(inner);
                case Negation(Term inner) -> -evaluate(inner);
            };
        }

        @Compiled
        static String describe(Object object) {
            return switch (object) {
                case null -> "nothing";
                case Integer number when number > 9 -> "many";
                case RandomAccess list -> "indexed";
                case CharSequence text -> "text";
                case int[] ints -> "ints";
                default -> "other";
            };
        }

        static Object repeat() {
            Term term = new Sum(new Sum(new Number(0), new Negation(new Number(4))), new Negation(new Negation(new Number(9))));
            Object[] objects = {null, 3, 30, new ArrayList<>(), "a", new StringBuilder(), new int[0], 2.0};
            return all(evaluate(term), outcome(() -> evaluate(new Negation(null))), Arrays.stream(objects).map(Switches::describe).toList());
        }
    }

    static final class Reflection {
        static final Method HALF = Vm.method(Reflection.class, "half");

        static int half(int value) {
            return 100 / value / 2;
        }

        @Compiled
        static Object call(Object argument) {
            try {
                return HALF.invoke(null, argument);
            } catch (ReflectiveOperationException | IllegalArgumentException e) {
                return e.getClass();
            }
        }

        static Object repeat() {
            return all(call(5), call((byte) 10), call(0), call("five"));
        }
    }

    /** Each length has a character that does not fit at each position. */
    static final class Text {
        @Compiled
        static int decode(byte[] bytes, int from, int count) {
            return new String(bytes, from, count, StandardCharsets.UTF_8).hashCode();
        }

        @Compiled
        static int compress(char[] chars, int count) {
            return new String(chars, 0, count).hashCode();
        }

        static Object repeat() {
            List<Integer> hashes = new ArrayList<>();
            for (int count : new int[] {0, 1, 2, 7, 8, 9, 16, 17, 40, 41, 80}) {
                int hash = 0;
                for (int odd = 0; odd <= count; odd++) {
                    byte[] bytes = new byte[count + 4];
                    char[] chars = new char[count + 1];
                    Arrays.fill(bytes, (byte) 'a');
                    Arrays.fill(chars, 'b');
                    bytes[2] = bytes[3 + odd] = -2;
                    chars[odd] = '\u20ac';
                    hash = 31 * hash + decode(bytes, 3, count) + compress(chars, count);
                }
                hashes.add(hash);
            }
            return hashes;
        }
    }

    static final class Numbers {
        static final long[] LONGS = {0, 1, -1, 2, 7, -10, 1L << 31, (1L << 32) - 1, 1L << 32, Long.MIN_VALUE, Long.MAX_VALUE};
        static final double[] REALS = {0, 0x1p-1074, 0x1p-25, 0x1.8p-24, 0.49999997, 0.49999999999999994, 0.5, 0.5000000000000001,
            1.5, 2.5, 2049, 65519, 65520, 0x1p23 - 0.5, 0x1p23 + 1, 0x1p31, 0x1p52 - 0.5, 0x1p52 + 1, 0x1p63, 1 / 0.0, Double.NaN};

        @Compiled
        static long[] unsigned(long a, long b) {
            return new long[] {Math.unsignedMultiplyHigh(a, b), Long.divideUnsigned(a, b), Long.remainderUnsigned(a, b),
                Long.divideUnsigned(a, 8), Long.divideUnsigned(Long.divideUnsigned(a, 7), 3), Long.compareUnsigned(a, b),
                Integer.divideUnsigned((int) a, (int) b | 1), Integer.remainderUnsigned((int) a, (int) b | 4),
                Integer.divideUnsigned((int) a, 16), Integer.remainderUnsigned((int) a, Integer.MIN_VALUE)};
        }

        @Compiled
        static long dividedByAnything(long a, long b) {
            return Long.divideUnsigned(a, b);
        }

        @Compiled
        static long[] rounded(double value) {
            return new long[] {Math.round(value), Math.round((float) value), Float.floatToFloat16((float) value)};
        }

        @Compiled
        static int[] halves(int bits) {
            return new int[] {Float.floatToRawIntBits(Float.float16ToFloat((short) bits)),
                Float.floatToFloat16(Float.intBitsToFloat(bits << 16 | 0x1234))};
        }

        static Object repeat() {
            List<Object> results = new ArrayList<>();
            for (long a : LONGS) {
                Arrays.stream(LONGS).skip(1).forEach(b -> results.add(Arrays.hashCode(unsigned(a, b))));
                results.add(outcome(() -> dividedByAnything(5, a)));
            }
            for (double value : REALS) {
                results.add(Arrays.toString(rounded(value)) + Arrays.toString(rounded(-value)));
            }
            for (int bits : new int[] {0, 1, 0x3c00, 0x7bff, 0x7c00, 0x7c01, 0x7e00, 0x7f80, 0x8000, 0xfc01, 0xff81}) {
                results.add(Arrays.toString(halves(bits)));
            }
            return results;
        }
    }

    static final class Ciphers {
        static Object once() throws Exception {
            Method[] callers = {
                Vm.method(Class.forName("com.sun.crypto.provider.ChaCha20Cipher"), "chaCha20Block"),
                Class.forName("com.sun.crypto.provider.Poly1305").getDeclaredMethod("engineUpdate", byte[].class, int.class, int.class),
            };
            List<Integer> hashes = new ArrayList<>();
            for (int round = 0; round < 5; round++) {
                for (int size : new int[] {0, 15, 16, 100, 700}) {
                    Cipher cipher = Cipher.getInstance("ChaCha20-Poly1305");
                    cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(new byte[32], "ChaCha20"), new IvParameterSpec(new byte[12]));
                    hashes.add(Arrays.hashCode(cipher.doFinal(new byte[size + round])));
                }
                Arrays.stream(callers).forEach(Vm::compile);
            }
            Arrays.stream(callers).forEach(caller -> Vm.expect(caller, false));
            return hashes;
        }
    }
}
