package live;

import static live.Cases.all;
import static live.Cases.outcome;

import java.lang.reflect.Method;

/** Every kind of call, between Seaway's code, the interpreter and native code. */
final class Calls {
    /** More arguments of each kind than there are registers, with a collection while they are on the stack. */
    static final class StackArguments {
        static Object repeat() {
            return all(caller(-3, 1L << 40, 0.5f, new StringBuilder("young")));
        }

        @Compiled
        static Object caller(int i, long j, float f, Object o) {
            Object first = callee(i, j, o, (byte) i, (char) i, (short) i, i < 0, j + 1, i + 1, o, j + 2, null,
                    f, f + 1.0, f + 2, f + 3.0, f + 4, f + 5.0, f + 6, f + 7.0, f + 8, f + 9.0, i + 2);
            return all(first, i, j, f, o);
        }

        @Compiled
        static Object callee(int a, long b, Object c, byte d, char e, short f, boolean g, long h, int i, Object j,
                long k, Object l, float m, double n, float o, double p, float q, double r, float s, double t,
                float u, double v, int w) {
            Vm.collect();
            return all(c == j, l, d, (int) e, f, g,
                    interpreted(w, i, a, k, h, b, j, c, j, w - a, c, v, t, r, p, n, u, s, q, o, m));
        }

        static Object interpreted(int a, int b, int c, long d, long e, long f, Object g, Object h, Object i, int j,
                Object k, double l, double m, double n, double o, double p, float q, float r, float s, float t,
                float u) {
            Vm.collect();
            return all(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u);
        }
    }

    interface Shape {
        int corners();

        default int edges() {
            return twice() / 2;
        }

        private int twice() {
            return 2 * corners();
        }
    }

    abstract static class Polygon implements Shape {
        long weigh(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
            return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + corners();
        }
    }

    static class Triangle extends Polygon {
        @Compiled
        @Override
        public int corners() {
            return 3;
        }

        /** An inline cache enters a compiled method through its check of the receiver. */
        static Object repeat() {
            return all(count(new Triangle()), count(new Triangle()), count(new Square()), count(new Triangle()));
        }

        @Compiled
        static int count(Shape shape) {
            return shape.corners();
        }
    }

    static class Square extends Polygon {
        @Override
        public int corners() {
            return 4;
        }

        @Override
        long weigh(long a, long b, long c, long d, long e, long f, long g, long h, long i) {
            return -super.weigh(i, h, g, f, e, d, c, b, a);
        }
    }

    static final class Star extends Square {
        @Override
        public int corners() {
            return 10;
        }

        @Override
        public int edges() {
            return super.edges() + 100;
        }
    }

    static final class ManyReceivers {
        static Object repeat() {
            Polygon[] shapes = {new Triangle(), new Square(), new Star(), new Triangle() {}, new Star()};
            return all(throughClass(shapes), throughInterface(shapes), throughObject(shapes[0], "text", 7, new int[0]));
        }

        @Compiled
        static long throughClass(Polygon[] shapes) {
            long sum = 0;
            for (Polygon shape : shapes) {
                sum = sum * 31 + shape.corners() + shape.weigh(1, 2, 3, 4, 5, 6, 7, 8, sum);
            }
            return sum;
        }

        @Compiled
        static long throughInterface(Shape[] shapes) {
            long sum = 0;
            for (Shape shape : shapes) {
                sum = sum * 31 + shape.corners() + shape.edges();
            }
            return sum;
        }

        @Compiled
        static int throughObject(Object... objects) {
            int bits = 0;
            for (Object object : objects) {
                bits = bits * 2 + (object.equals("text") ? 1 : 0);
            }
            return bits;
        }
    }

    static final class NullReceivers {
        static Object repeat() {
            return all(virtual(new Star()), outcome(() -> virtual(null)), viaInterface(new Square()),
                    outcome(() -> viaInterface(null)), exact(new Star()), outcome(() -> exact(null)));
        }

        @Compiled
        static int virtual(Polygon shape) {
            return shape.corners();
        }

        @Compiled
        static int viaInterface(Shape shape) {
            return shape.edges();
        }

        /** The callee never touches its receiver. */
        @Compiled
        static int exact(Star star) {
            return star.corners();
        }
    }

    static final class Results {
        static Object repeat() {
            return all(gather(0x1234_80ff), gather(-2), fibonacci(12));
        }

        @Compiled
        static Object gather(int x) {
            return all(asByte(x) + 1, asChar(x) + 1, asShort(x) + 1, isOdd(x), asFloat(x) + 1, asDouble(x) + 1);
        }

        @Compiled
        static byte asByte(int x) {
            return (byte) x;
        }

        @Compiled
        static char asChar(int x) {
            return (char) x;
        }

        @Compiled
        static short asShort(int x) {
            return (short) x;
        }

        @Compiled
        static boolean isOdd(int x) {
            return x % 2 != 0;
        }

        @Compiled
        static float asFloat(int x) {
            return x % 7.5f;
        }

        @Compiled
        static double asDouble(int x) {
            return Math.sin(x) + Math.pow(1.5, x % 9) % 0.25;
        }

        @Compiled
        static int fibonacci(int n) {
            return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
        }
    }

    static final class Natives {
        static Object repeat() throws ReflectiveOperationException {
            return run(new int[] {1, 2, 3, 4}, Vm.method(Natives.class, "reflected"));
        }

        @Compiled
        static Object run(int[] numbers, Method method) throws ReflectiveOperationException {
            int[] copy = numbers.clone();
            System.arraycopy(numbers, 0, copy, 1, 3);
            return all(copy, numbers.getClass(), copy.hashCode() == System.identityHashCode(copy),
                    Thread.currentThread().getName(), method.invoke(null, 5L, "text"));
        }

        @Compiled
        static long reflected(long a, String b) {
            return a + b.length();
        }
    }

    static final class SynchronizedMethods {
        private int depth;

        static Object repeat() {
            SynchronizedMethods object = new SynchronizedMethods();
            return all(onClass(object), Thread.holdsLock(object), Thread.holdsLock(SynchronizedMethods.class));
        }

        @Compiled
        static synchronized Object onClass(SynchronizedMethods object) {
            return all(object.descend(3), Thread.holdsLock(SynchronizedMethods.class));
        }

        /** Asking for the hash of a locked object inflates its lock. */
        @Compiled
        synchronized int descend(int levels) {
            if (levels == 0) {
                hashCode();
                Vm.collect();
                return Thread.holdsLock(this) ? deeper() : -1;
            }
            return descend(levels - 1) * 10 + deeper();
        }

        synchronized int deeper() {
            return ++depth;
        }
    }
}
