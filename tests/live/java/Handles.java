package live;

import static java.lang.invoke.MethodType.methodType;
import static live.Cases.all;
import static live.Cases.outcome;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.VarHandle;
import java.util.function.IntUnaryOperator;
import java.util.function.Supplier;

/** invokedynamic, method handles and VarHandles. */
final class Handles {
    static final MethodHandles.Lookup LOOKUP = MethodHandles.lookup();

    static MethodHandle handle(Class<?> holder, String name) {
        try {
            return LOOKUP.unreflect(Vm.method(holder, name));
        } catch (IllegalAccessException e) {
            throw new AssertionError(e);
        }
    }

    static final class CallSites {
        record Point(int x, String name) {}

        static Object repeat() {
            return all(lambdas(5, "text"), concatenate(-1, 2.5, null), records(new Point(1, "a"), new Point(1, "a")));
        }

        @Compiled
        static Object lambdas(int captured, String text) {
            IntUnaryOperator plain = x -> x * 2;
            IntUnaryOperator capturing = x -> x + captured;
            Supplier<Integer> bound = text::length;
            return plain.applyAsInt(capturing.applyAsInt(bound.get()));
        }

        @Compiled
        static String concatenate(int i, double d, Object o) {
            return "i=" + i + ", d=" + d + o;
        }

        @Compiled
        static Object records(Point a, Point b) {
            return all(a.equals(b), a.hashCode());
        }
    }

    static final class Invocations {
        static final MethodHandle MANY = handle(Invocations.class, "many");
        static final MethodHandle DIVIDE = handle(Invocations.class, "divide");
        static final MethodHandle CORNERS = handle(Calls.Shape.class, "corners");

        static Object repeat() throws Throwable {
            MethodHandle bound = MethodHandles.insertArguments(handle(Invocations.class, "divide"), 0, 100);
            return all(constant(3, "text"), variable(bound, 7), outcome(() -> variable(bound, 0)),
                    outcome(() -> variable(DIVIDE, 1)), generic(9, 2), catching(0), catching(5),
                    virtual(new Calls.Square()), virtual(new Calls.Star()), outcome(() -> virtual(null)));
        }

        static Object many(int a, long b, Object c, double d, int e, int f, int g, int h, Object i, long j) {
            Vm.collect();
            return all(a, b, c, d, e, f, g, h, i, j);
        }

        static int divide(int a, int b) {
            return a / b;
        }

        @Compiled
        static Object constant(int x, Object o) throws Throwable {
            return MANY.invokeExact(x, 1L << x, o, x / 2.0, 4, 5, 6, 7, (Object) new int[] {x}, -1L);
        }

        @Compiled
        static int variable(MethodHandle handle, int x) throws Throwable {
            return (int) handle.invokeExact(x);
        }

        @Compiled
        static Object generic(Object a, Integer b) throws Throwable {
            return DIVIDE.invoke(a, b);
        }

        @Compiled
        static int catching(int x) throws Throwable {
            try {
                return (int) DIVIDE.invokeExact(50, x);
            } catch (ArithmeticException e) {
                return x - 1;
            }
        }

        @Compiled
        static int virtual(Calls.Shape shape) throws Throwable {
            return (int) CORNERS.invokeExact(shape);
        }
    }

    /** A frame that waits at a method handle call has a deoptimisation handler of its own. */
    static final class DeoptimisedDuringTheCall {
        static Object once() throws Throwable {
            MethodHandle target = handle(DeoptimisedDuringTheCall.class, "discardCaller");
            call(target, 1, "linked");
            Vm.compile(DeoptimisedDuringTheCall.class, "call");
            return call(target, 2, new StringBuilder("kept"));
        }

        @Compiled
        static Object call(MethodHandle target, long x, Object kept) throws Throwable {
            return all(x, (Object) target.invokeExact(x), kept);
        }

        static Object discardCaller(long x) {
            Vm.deoptimize(Vm.method(DeoptimisedDuringTheCall.class, "call"));
            Vm.collect();
            return new long[] {x};
        }
    }

    static final class Retargeting {
        static final MutableCallSite SITE = new MutableCallSite(methodType(int.class));
        static final MethodHandle INVOKER = SITE.dynamicInvoker();

        static Object once() throws Throwable {
            SITE.setTarget(MethodHandles.constant(int.class, 1));
            call();
            Vm.compile(Retargeting.class, "call");
            int before = call();
            SITE.setTarget(MethodHandles.constant(int.class, 2));
            return all(before, call());
        }

        @Compiled
        static int call() throws Throwable {
            return (int) INVOKER.invokeExact();
        }
    }

    static final class Variables {
        static final VarHandle COUNT, LINK, ELEMENT = MethodHandles.arrayElementVarHandle(long[].class);

        static {
            try {
                COUNT = LOOKUP.findVarHandle(Variables.class, "count", int.class);
                LINK = LOOKUP.findVarHandle(Variables.class, "link", Object.class);
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }

        int count;
        Object link;

        static Object repeat() {
            return all(fields(new Variables(), "new"), outcome(() -> fields(null, "new")), element(new long[2], 1),
                    outcome(() -> element(new long[2], 2)));
        }

        @Compiled
        static Object fields(Variables holder, Object value) {
            COUNT.setRelease(holder, 5);
            return all((int) COUNT.getAndAdd(holder, 2), COUNT.compareAndSet(holder, 5, 9), holder.count,
                    LINK.compareAndSet(holder, (Object) null, value), holder.link);
        }

        @Compiled
        static Object element(long[] array, int index) {
            ELEMENT.setVolatile(array, index, 1L << 33);
            return all((long) ELEMENT.getAcquire(array, index), array);
        }
    }
}
