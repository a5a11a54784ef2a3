package live;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Atomic updates of values that are narrower than an int, at each place in a word. */
final class NarrowAtomics {
    static final class Updates {
        private static final int[] VALUES = {0, 1, -1, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0x10001};
        private static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
        private static final VarHandle SHORTS = MethodHandles.arrayElementVarHandle(short[].class);
        private static final VarHandle CHARS = MethodHandles.arrayElementVarHandle(char[].class);
        private static final VarHandle FLAGS = MethodHandles.arrayElementVarHandle(boolean[].class);

        @Compiled
        static long[] update(byte[] bytes, short[] shorts, char[] chars, boolean[] flags, int at, int a, int b) {
            bytes[at] = (byte) a;
            shorts[at] = (short) a;
            chars[at] = (char) a;
            return new long[] {
                BYTES.compareAndSet(bytes, at, (byte) b, (byte) ~a) ? 1 : 0, bytes[at],
                (byte) BYTES.compareAndExchange(bytes, at, (byte) a, (byte) b), (byte) BYTES.getAndAdd(bytes, at, (byte) b),
                SHORTS.compareAndSet(shorts, at, (short) b, (short) ~a) ? 1 : 0, shorts[at],
                (short) SHORTS.compareAndExchange(shorts, at, (short) a, (short) b),
                (short) SHORTS.getAndSet(shorts, at, (short) -b), shorts[at ^ 1], shorts[at],
                (char) CHARS.compareAndExchange(chars, at, (char) b, (char) ~b),
                (boolean) FLAGS.compareAndExchange(flags, at, a < b, a < 2) ? 1 : 0, flags[at] ? 1 : 0,
            };
        }

        static Object once() throws Throwable {
            return Sweep.run(Updates.class, sweep -> {
                byte[] bytes = new byte[4];
                short[] shorts = new short[4];
                char[] chars = new char[4];
                boolean[] flags = new boolean[4];
                for (int at = 0; at < bytes.length; at++) {
                    for (int a : VALUES) {
                        for (int b : VALUES) {
                            sweep.addEach("result", update(bytes, shorts, chars, flags, at, a, b));
                            sweep.under("arrays").add(bytes).add(chars);
                        }
                    }
                }
            });
        }
    }
}
