package live;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Field;
import java.nio.ByteOrder;
import java.util.Arrays;
import sun.misc.Unsafe;

/** The accessors of {@code Unsafe}, directly and through {@code VarHandle}s. */
final class IntrinsicAccesses {
    private static final long[] VALUES = {0, 1, -1, 0x80, 0x8000, Integer.MIN_VALUE, 0x8877665544332211L};

    private static final class Cells {
        static int shared;
        int small;
        long large;
        Object object;
    }

    private static VarHandle field(String name) {
        try {
            return MethodHandles.lookup().unreflectVarHandle(Cells.class.getDeclaredField(name));
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    private static int bit(boolean value) {
        return value ? 1 : 0;
    }

    static final class Raw {
        private static final Unsafe UNSAFE = unsafe();

        static Unsafe unsafe() {
            try {
                Field field = Unsafe.class.getDeclaredField("theUnsafe");
                field.setAccessible(true);
                return (Unsafe) field.get(null);
            } catch (ReflectiveOperationException failure) {
                throw new AssertionError(failure);
            }
        }

        @Compiled
        static long[] plain(Object base, long at, long value) {
            UNSAFE.putLong(base, at, value);
            UNSAFE.putInt(base, at + 8, (int) value);
            UNSAFE.putShort(base, at + 12, (short) value);
            UNSAFE.putByte(base, at + 14, (byte) value);
            UNSAFE.putBoolean(base, at + 15, value != 0);
            UNSAFE.putDouble(base, at + 16, value);
            UNSAFE.putFloat(base, at + 24, value);
            UNSAFE.putChar(base, at + 28, (char) value);
            return new long[] {
                UNSAFE.getLong(base, at + 8), UNSAFE.getInt(base, at + 4), UNSAFE.getShort(base, at + 28),
                UNSAFE.getChar(base, at + 12), UNSAFE.getByte(base, at), bit(UNSAFE.getBoolean(base, at + 15)),
                (long) UNSAFE.getDouble(base, at + 16), (long) UNSAFE.getFloat(base, at + 24),
            };
        }

        @Compiled
        static long[] ordered(Object base, long at, long value) {
            UNSAFE.putLongVolatile(base, at, value);
            UNSAFE.putIntVolatile(base, at + 8, (int) value);
            UNSAFE.putShortVolatile(base, at + 12, (short) value);
            UNSAFE.putByteVolatile(base, at + 14, (byte) value);
            UNSAFE.putBooleanVolatile(base, at + 15, value != 0);
            UNSAFE.storeFence();
            UNSAFE.putDoubleVolatile(base, at + 16, value);
            UNSAFE.putFloatVolatile(base, at + 24, value);
            UNSAFE.putCharVolatile(base, at + 28, (char) value);
            UNSAFE.fullFence();
            UNSAFE.loadFence();
            return new long[] {
                UNSAFE.getLongVolatile(base, at + 8), UNSAFE.getIntVolatile(base, at + 4),
                UNSAFE.getShortVolatile(base, at + 28), UNSAFE.getCharVolatile(base, at + 12),
                UNSAFE.getByteVolatile(base, at), bit(UNSAFE.getBooleanVolatile(base, at + 15)),
                (long) UNSAFE.getDoubleVolatile(base, at + 16), (long) UNSAFE.getFloatVolatile(base, at + 24),
                UNSAFE.getAndAddLong(base, at, value), UNSAFE.getAndSetInt(base, at, -5), UNSAFE.getLong(base, at),
            };
        }

        /** An ordinary access and a raw one must each see what the other wrote. */
        @Compiled
        static long aliased(int[] ints, Object same, long value) {
            ints[0] = 1;
            UNSAFE.putLong(ints, Unsafe.ARRAY_INT_BASE_OFFSET, value);
            long sum = ints[0] + ints[1];
            ints[1] = 7;
            UNSAFE.putInt(same, Unsafe.ARRAY_INT_BASE_OFFSET, 9);
            return sum * 31 + ints[0] + UNSAFE.getLong(ints, Unsafe.ARRAY_INT_BASE_OFFSET);
        }

        static Object once() throws Throwable {
            long address = UNSAFE.allocateMemory(32), first = Unsafe.ARRAY_LONG_BASE_OFFSET;
            return Sweep.run(Raw.class, sweep -> {
                for (long value : VALUES) {
                    int[] ints = new int[2];
                    sweep.under("plain").add(plain(new long[4], first, value)).add(plain(null, address, value));
                    sweep.under("ordered").add(ordered(new long[4], first, value)).add(ordered(null, address, value));
                    sweep.under("aliased").add(aliased(ints, ints, value));
                }
            });
        }
    }

    static final class Fields {
        private static final VarHandle SHARED = field("shared"), SMALL = field("small");
        private static final VarHandle LARGE = field("large"), OBJECT = field("object");

        @Compiled
        static long[] ints(Cells it, int a, int b) {
            it.small = a;
            Cells.shared = b;
            return new long[] {
                bit(SMALL.compareAndSet(it, b, ~a)), it.small, (int) SMALL.compareAndExchange(it, a, b),
                (int) SMALL.getAndAdd(it, b), (int) SMALL.getAndSet(it, a), (int) SMALL.getAndBitwiseXor(it, b),
                (int) SMALL.getAcquire(it), (int) SHARED.getAndAdd(a), Cells.shared,
            };
        }

        @Compiled
        static long[] longs(Cells it, long a, long b) {
            LARGE.setRelease(it, a);
            return new long[] {
                bit(LARGE.compareAndSet(it, b, ~a)), it.large, (long) LARGE.compareAndExchange(it, a, b),
                (long) LARGE.getAndAdd(it, b), (long) LARGE.getAndSet(it, a), (long) LARGE.getOpaque(it),
            };
        }

        @Compiled
        static Object[] objects(Cells it, Object a, Object b) {
            OBJECT.set(it, a);
            return new Object[] {
                OBJECT.compareAndSet(it, b, (Object) "swapped"), it.object, OBJECT.compareAndExchange(it, a, b),
                OBJECT.getAndSet(it, a), OBJECT.compareAndSet(it, a, (Object) null), OBJECT.getVolatile(it),
                OBJECT.compareAndExchange(it, (Object) null, b), OBJECT.get(it),
            };
        }

        static Object once() throws Throwable {
            Object[] objects = {null, "a", "b"};
            return Sweep.run(Fields.class, sweep -> {
                for (long a : VALUES) {
                    for (long b : VALUES) {
                        sweep.under("ints").add(ints(new Cells(), (int) a, (int) b));
                        sweep.under("longs").add(longs(new Cells(), a, b));
                    }
                }
                for (Object a : objects) {
                    for (Object b : objects) {
                        sweep.under("objects").add(Arrays.toString(objects(new Cells(), a, b)));
                    }
                }
            });
        }
    }

    static final class Elements {
        private static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
        private static final VarHandle DOUBLES = MethodHandles.arrayElementVarHandle(double[].class);
        private static final VarHandle STRINGS = MethodHandles.arrayElementVarHandle(String[].class);
        private static final VarHandle VIEW = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN);

        @Compiled
        static long[] update(byte[] bytes, double[] doubles, String[] strings, int at, long value) {
            VIEW.set(bytes, at, value);
            STRINGS.setVolatile(strings, at, "set");
            return new long[] {
                bit(BYTES.compareAndSet(bytes, at + 7, (byte) value, (byte) 3)),
                (byte) BYTES.getAndAdd(bytes, at, (byte) -9),
                (long) VIEW.get(bytes, at), bit(DOUBLES.compareAndSet(doubles, at, -0.0, 1.0)),
                (long) (double) DOUBLES.getAndAdd(doubles, at, (double) value), (long) doubles[at],
                ((String) STRINGS.getAndSet(strings, at, "swapped")).length(), strings[at].length(),
            };
        }

        static Object once() throws Throwable {
            return Sweep.run(Elements.class, sweep -> {
                for (int at = 0; at < VALUES.length; at++) {
                    byte[] bytes = new byte[16];
                    sweep.under("elements").add(update(bytes, new double[8], new String[8], at, VALUES[at])).add(bytes);
                }
            });
        }
    }
}
