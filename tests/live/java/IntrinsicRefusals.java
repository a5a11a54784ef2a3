package live;

import static live.Cases.all;

import java.io.InputStream;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Objects;

/**
 * The arguments that an intrinsic leaves to the interpreter. A site that has trapped once stops being an intrinsic,
 * so each call here is made on a new copy of its class.
 */
final class IntrinsicRefusals {
    static final class Sites {
        static void ints(int[] source, int from, int[] target, int to, int count) {
            System.arraycopy(source, from, target, to, count);
        }

        static void intsToAny(int[] source, int from, Object target, int to, int count) {
            System.arraycopy(source, from, target, to, count);
        }

        static void references(Object[] source, int from, Object[] target, int to, int count) {
            System.arraycopy(source, from, target, to, count);
        }

        static void anything(Object source, int from, Object target, int to, int count) {
            System.arraycopy(source, from, target, to, count);
        }

        static void fill(int[] array, int from, int to) {
            Arrays.fill(array, from, to, 9);
        }

        static boolean equal(int[] a, int[] b) {
            return Arrays.equals(a, b);
        }

        static int hash(int[] array, Object object) {
            return Arrays.hashCode(array) + Integer.signum(System.identityHashCode(object));
        }

        static long exactInts(int a, int b, int c, int d) {
            return (long) Math.addExact(a, a) + Math.subtractExact(0, b)
                    + Math.multiplyExact(c, c) + Math.negateExact(d);
        }

        static long exactLongs(long a, long b, long c) {
            return Math.incrementExact(a) + Math.decrementExact(b) + Math.multiplyExact(c, c);
        }

        static long index(int a, int length, long b) {
            return Objects.checkIndex(a, length) + Objects.checkIndex(b, 3L);
        }

        static int length(Object array) {
            return Array.getLength(array);
        }

        static boolean isAbove(Class<?> above, Class<?> below) {
            return above.isAssignableFrom(below);
        }
    }

    static final class Calls {
        private static final int MAX = Integer.MAX_VALUE, MIN = Integer.MIN_VALUE;

        static Object once() throws Throwable {
            int[] a = {1, 2, 3, 4}, b = new int[4];
            Object copy = all(a, 0, b, 0, 0);
            refuse("ints", copy, all(null, 0, b, 0, 0), all(a, 0, null, 0, 0), all(a, -1, b, 0, 1), all(a, 0, b, -1, 1),
                    all(a, 1, b, 1, -1), all(a, 1, b, 0, 4), all(a, 0, b, 5, 0), all(a, 2, b, 2, MAX));
            refuse("intsToAny", copy, all(a, 0, new float[4], 0, 1), all(a, 0, "", 0, 0));
            refuse("anything", copy, all("", 0, b, 0, 0), all(a, 0, new Object[4], 0, 1), all(a, 3, b, 0, 2));
            Object[] mixed = {"a", null, 3, "d"};
            refuse("references", all(mixed, 0, new Object[4], 0, 4), all(mixed, 0, new String[4], 0, 4),
                    all(mixed, 2, mixed, 0, 3));
            refuse("fill", all(b, 0, 0), all(null, 0, 0), all(b, 2, 1), all(b, -1, 1), all(b, 0, 5), all(b, 1, MIN));
            refuse("equal", all(a, b), all(null, b), all(a, null));
            refuse("hash", all(a, a), all(null, a), all(a, null));
            refuse("exactInts", all(1, 1, 1, 1), all(1 << 30, 1, 1, 1), all(1, MIN, 1, 1), all(1, 1, 46_341, 1),
                    all(1, 1, 1, MIN));
            refuse("exactLongs", all(1, 1, 1), all(Long.MAX_VALUE, 1, 1), all(1, Long.MIN_VALUE, 1),
                    all(1, 1, 1L << 32), all(1, 1, 3_037_000_500L));
            refuse("index", all(0, 1, 2), all(1, 1, 0), all(-1, 1, 0), all(0, -1, 0), all(0, 1, 1L << 32));
            refuse("length", all((Object) a), all((Object) null), all(""));
            refuse("isAbove", all(Object.class, Object.class), all(Object.class, null));
            return "done";
        }

        /** Prints a line for each of the unusual argument lists, which the test counts. */
        static void refuse(String name, Object usual, Object... unusual) throws Throwable {
            for (Object arguments : unusual) {
                Method site = Vm.method(new Copier().copy(), name);
                site.setAccessible(true);
                site.invoke(null, (Object[]) usual);
                Vm.compile(site);
                Object outcome;
                try {
                    outcome = site.invoke(null, (Object[]) arguments);
                } catch (InvocationTargetException failure) {
                    outcome = failure.getCause();
                }
                System.out.append("refused ").append(name);
                System.out.println(Arrays.deepToString(new Object[] {arguments, outcome}));
            }
        }
    }

    private static final class Copier extends ClassLoader {
        private static byte[] classFile;

        Class<?> copy() throws Exception {
            if (classFile == null) {
                try (InputStream stream = Sites.class.getResourceAsStream("IntrinsicRefusals$Sites.class")) {
                    classFile = stream.readAllBytes();
                }
            }
            return defineClass(Sites.class.getName(), classFile, 0, classFile.length);
        }
    }
}
