package fuzz;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;

/** Calls through handles. Linking a site is slow, so programs share these, and inline them. */
public final class Handles {
    private static final MethodHandle APPLY;
    private static final MethodHandle SUBTRACT;
    private static final MethodHandle[] UNARY;
    private static final VarHandle FIELD;
    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(long[].class);

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            APPLY = lookup.findVirtual(Node.class, "apply", MethodType.methodType(int.class, int.class));
            SUBTRACT = lookup.findStatic(Handles.class, "minus", MethodType.methodType(int.class, int.class, int.class));
            UNARY = new MethodHandle[] {MethodHandles.insertArguments(SUBTRACT, 0, 7), MethodHandles.identity(int.class)};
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

    /** Its handle is a constant only if {@code which} is. */
    public static int choose(int which, int x) {
        try {
            return (int) UNARY[which & 1].invokeExact(x);
        } catch (Throwable thrown) {
            throw (RuntimeException) thrown;
        }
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

    private static int minus(int x, int y) {
        return x - y;
    }
}
