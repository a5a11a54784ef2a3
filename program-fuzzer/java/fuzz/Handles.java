package fuzz;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.ByteOrder;

/** Calls through handles. Linking a site is slow, so programs share these, and inline them. */
public final class Handles {
    private static final MethodHandle APPLY;
    private static final MethodHandle SUBTRACT, DISTINGUISH;
    private static final MethodHandle[] UNARY;
    private static final MethodHandle GET_CLASS, GET_LENGTH, INDEX_OF;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final VarHandle FIELD;
    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(long[].class);
    private static final VarHandle BYTE = MethodHandles.arrayElementVarHandle(byte[].class);
    private static final VarHandle SHORT = MethodHandles.arrayElementVarHandle(short[].class);

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            APPLY = lookup.findVirtual(Node.class, "apply", MethodType.methodType(int.class, int.class));
            SUBTRACT = lookup.findStatic(Handles.class, "minus", MethodType.methodType(int.class, int.class, int.class));
            UNARY = new MethodHandle[] {MethodHandles.insertArguments(SUBTRACT, 0, 7), MethodHandles.identity(int.class)};
            MethodHandle isLeast = lookup.findStatic(Handles.class, "isLeast", MethodType.methodType(boolean.class, int.class));
            DISTINGUISH = MethodHandles.guardWithTest(isLeast, UNARY[0], UNARY[1]);
            GET_CLASS = lookup.findVirtual(Object.class, "getClass", MethodType.methodType(Class.class));
            GET_LENGTH = lookup.findStatic(Array.class, "getLength", MethodType.methodType(int.class, Object.class));
            INDEX_OF = lookup.findVirtual(String.class, "indexOf", MethodType.methodType(int.class, int.class, int.class));
            FIELD = lookup.findVarHandle(Node.class, "intField", int.class);
        } catch (ReflectiveOperationException problem) {
            throw new AssertionError(problem);
        }
    }

    private Handles() {}

    public static int apply(Node node, int x) {
        try {
            return (int) APPLY.invokeExact(node, x);
        } catch (Throwable thrown) {
            throw (RuntimeException) thrown;
        }
    }

    public static int subtract(int x, int y) {
        try {
            return (int) SUBTRACT.invokeExact(x, y);
        } catch (Throwable thrown) {
            throw (RuntimeException) thrown;
        }
    }

    /** Its handle counts the outcomes of a test that tame inputs seldom pass. */
    public static int distinguish(int x) {
        try {
            return (int) DISTINGUISH.invokeExact(x);
        } catch (Throwable thrown) {
            throw (RuntimeException) thrown;
        }
    }

    private static boolean isLeast(int x) {
        return x == Integer.MIN_VALUE;
    }

    /** Its handle is a constant only if {@code which} is. */
    public static int choose(int which, int x) {
        try {
            return (int) UNARY[which & 1].invokeExact(x);
        } catch (Throwable thrown) {
            throw (RuntimeException) thrown;
        }
    }

    public static Class<?> classOf(Object object) {
        try {
            return (Class<?>) GET_CLASS.invokeExact(object);
        } catch (Throwable thrown) {
            throw (RuntimeException) thrown;
        }
    }

    public static int length(Object array) {
        try {
            return (int) GET_LENGTH.invokeExact(array);
        } catch (Throwable thrown) {
            throw (RuntimeException) thrown;
        }
    }

    public static int indexOf(String text, int letter, int from) {
        try {
            return (int) INDEX_OF.invokeExact(text, letter, from);
        } catch (Throwable thrown) {
            throw (RuntimeException) thrown;
        }
    }

        public static int swapPlainly(Node node, int value) {
        int old = (int) FIELD.get(node);
        FIELD.set(node, value);
        return old;
    }

public static int intAt(byte[] bytes, int offset) {
        return (int) INTS.get(bytes, offset);
    }

    public static long longAt(byte[] bytes, int offset) {
        return (long) LONGS.get(bytes, offset);
    }

    public static int getAndAdd(Node node, int x) {
        return (int) FIELD.getAndAdd(node, x);
    }

    public static boolean swap(Node node, int expected, int x) {
        return FIELD.compareAndSet(node, expected, x);
    }

    public static long exchange(long[] array, int index, long x) {
        return (long) ELEMENT.getAndSet(array, index, x);
    }

    public static int swap(byte[] array, int index, int expected, int x) {
        return BYTE.compareAndSet(array, index, (byte) expected, (byte) x) ? 1 : 0;
    }

    public static int swap(short[] array, int index, int expected, int x) {
        return SHORT.compareAndSet(array, index, (short) expected, (short) x) ? 1 : 0;
    }

    public static int exchange(byte[] array, int index, int expected, int x) {
        return (byte) BYTE.compareAndExchange(array, index, (byte) expected, (byte) x);
    }

    public static int exchange(short[] array, int index, int expected, int x) {
        return (short) SHORT.compareAndExchange(array, index, (short) expected, (short) x);
    }

    private static int minus(int x, int y) {
        return x - y;
    }
}
