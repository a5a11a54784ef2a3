package live;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.function.IntUnaryOperator;

/** Methods whose code depends on their profiles. Each then meets what its profile did not show. */
final class Profiled {
    private Profiled() {}

    /** Gives a method Seaway's code, with the profile of some calls. */
    static int warm(Class<?> holder, String name, IntUnaryOperator call) {
        int sum = call.applyAsInt(0);
        Vm.profile(holder, name);
        for (int i = 0; i < 5000; i++) {
            sum += call.applyAsInt(i);
        }
        Vm.compile(holder, name);
        return sum + call.applyAsInt(1);
    }

    static final class Inherited {
        abstract static class Shape {
            abstract int corners();
        }

        static class Quadrangle extends Shape {
            @Override
            int corners() {
                return 4;
            }
        }

        static final class Square extends Quadrangle {}

        static final class Kite extends Quadrangle {}

        static final class Rhombus extends Quadrangle {}

        static final class Circle extends Shape {
            @Override
            int corners() {
                return 0;
            }
        }

        static final class Clipped extends Quadrangle {
            @Override
            int corners() {
                return 5;
            }

            static Object make() {
                return new Clipped();
            }
        }

        @Compiled
        static int cornersOf(Shape shape) {
            return shape.corners();
        }

        static Object once() {
            Shape[] shapes = {new Square(), new Kite(), new Circle()};
            int sum = warm(Inherited.class, "cornersOf", i -> cornersOf(shapes[i % 3]));
            return Cases.all(sum, cornersOf(new Rhombus()), cornersOf((Shape) Clipped.make()));
        }
    }

    static final class OneSidedHandle {
        static final MethodHandle MAGNITUDE = MethodHandles.guardWithTest(
                find("isNegative", boolean.class), find("negate", int.class), MethodHandles.identity(int.class));

        static MethodHandle find(String name, Class<?> result) {
            try {
                return MethodHandles.lookup().findStatic(OneSidedHandle.class, name, MethodType.methodType(result, int.class));
            } catch (ReflectiveOperationException missing) {
                throw new AssertionError(missing);
            }
        }

        static boolean isNegative(int x) {
            return x < 0;
        }

        static int negate(int x) {
            return -x;
        }

        @Compiled
        static int magnitude(int x) {
            try {
                return (int) MAGNITUDE.invokeExact(x);
            } catch (Throwable thrown) {
                throw new AssertionError(thrown);
            }
        }

        static Object once() {
            return Cases.all(warm(OneSidedHandle.class, "magnitude", i -> magnitude(i)), magnitude(-7));
        }
    }

    static final class Untaken {
        static int inner(int x) {
            return x == -1 ? 7 : x;
        }

        @Compiled
        static int outer(int x) {
            return x == -2 ? 8 : inner(x);
        }

        static Object once() {
            return Cases.all(warm(Untaken.class, "outer", i -> outer(i)), outer(-1), outer(-2));
        }
    }

    static final class Large {
        static int mostlyUnused(int x) {
            if (x >= 0) {
                return x + 1;
            }
            x = x * 31 ^ x >>> 1; x = x * 33 ^ x >>> 2; x = x * 35 ^ x >>> 3; x = x * 37 ^ x >>> 4;
            x = x * 39 ^ x >>> 5; x = x * 41 ^ x >>> 6; x = x * 43 ^ x >>> 7; x = x * 45 ^ x >>> 8;
            x = x * 47 ^ x >>> 9; x = x * 49 ^ x >>> 10; x = x * 51 ^ x >>> 11; x = x * 53 ^ x >>> 12;
            x = x * 55 ^ x >>> 13; x = x * 57 ^ x >>> 1; x = x * 59 ^ x >>> 2; x = x * 61 ^ x >>> 3;
            x = x * 63 ^ x >>> 4; x = x * 65 ^ x >>> 5; x = x * 67 ^ x >>> 6; x = x * 69 ^ x >>> 7;
            x = x * 71 ^ x >>> 8; x = x * 73 ^ x >>> 9; x = x * 75 ^ x >>> 10; x = x * 77 ^ x >>> 11;
            x = x * 79 ^ x >>> 12; x = x * 81 ^ x >>> 13; x = x * 83 ^ x >>> 1; x = x * 85 ^ x >>> 2;
            x = x * 87 ^ x >>> 3; x = x * 89 ^ x >>> 4; x = x * 91 ^ x >>> 5; x = x * 93 ^ x >>> 6;
            x = x * 95 ^ x >>> 7; x = x * 97 ^ x >>> 8; x = x * 99 ^ x >>> 9; x = x * 101 ^ x >>> 10;
            x = x * 103 ^ x >>> 11; x = x * 105 ^ x >>> 12; x = x * 107 ^ x >>> 13; x = x * 109 ^ x >>> 1;
            x = x * 111 ^ x >>> 2; x = x * 113 ^ x >>> 3; x = x * 115 ^ x >>> 4; x = x * 117 ^ x >>> 5;
            return x;
        }

        static int allUsed(int x) {
            x = x * 31 ^ x >>> 1; x = x * 33 ^ x >>> 2; x = x * 35 ^ x >>> 3; x = x * 37 ^ x >>> 4;
            x = x * 39 ^ x >>> 5; x = x * 41 ^ x >>> 6; x = x * 43 ^ x >>> 7; x = x * 45 ^ x >>> 8;
            x = x * 47 ^ x >>> 9; x = x * 49 ^ x >>> 10; x = x * 51 ^ x >>> 11; x = x * 53 ^ x >>> 12;
            x = x * 55 ^ x >>> 13; x = x * 57 ^ x >>> 1; x = x * 59 ^ x >>> 2; x = x * 61 ^ x >>> 3;
            x = x * 63 ^ x >>> 4; x = x * 65 ^ x >>> 5; x = x * 67 ^ x >>> 6; x = x * 69 ^ x >>> 7;
            x = x * 71 ^ x >>> 8; x = x * 73 ^ x >>> 9; x = x * 75 ^ x >>> 10; x = x * 77 ^ x >>> 11;
            x = x * 79 ^ x >>> 12; x = x * 81 ^ x >>> 13; x = x * 83 ^ x >>> 1; x = x * 85 ^ x >>> 2;
            x = x * 87 ^ x >>> 3; x = x * 89 ^ x >>> 4; x = x * 91 ^ x >>> 5; x = x * 93 ^ x >>> 6;
            x = x * 95 ^ x >>> 7; x = x * 97 ^ x >>> 8; x = x * 99 ^ x >>> 9; x = x * 101 ^ x >>> 10;
            x = x * 103 ^ x >>> 11; x = x * 105 ^ x >>> 12; x = x * 107 ^ x >>> 13; x = x * 109 ^ x >>> 1;
            x = x * 111 ^ x >>> 2; x = x * 113 ^ x >>> 3; x = x * 115 ^ x >>> 4; x = x * 117 ^ x >>> 5;
            return x;
        }

        @Compiled
        static int callsBoth(int x) {
            return mostlyUnused(x) + allUsed(x);
        }

        static Object once() {
            return Cases.all(warm(Large.class, "callsBoth", i -> callsBoth(i)), callsBoth(-3));
        }
    }

    static final class Stepping {
        @Compiled
        static int runningTotals(int[] array) {
            int total = 0;
            for (int i = 0; i < array.length; i++) {
                array[i] = total += array[i];
            }
            return total;
        }

        static Object once() {
            int[] array = new int[61];
            array[0] = 1;
            return Cases.all(warm(Stepping.class, "runningTotals", i -> i < 100 ? runningTotals(array) : 0), array);
        }
    }

    static final class Locked {
        static int count;

        @Compiled
        static int bump(Object lock) {
            synchronized (lock) {
                return ++count;
            }
        }

        static Object once() {
            Object lock = new Object();
            int sum = warm(Locked.class, "bump", i -> bump(lock));
            synchronized (lock) {
                sum += bump(lock);
            }
            return Cases.all(sum, bump(lock), Thread.holdsLock(lock));
        }
    }
}
