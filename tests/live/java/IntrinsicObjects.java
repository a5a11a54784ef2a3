package live;

import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Map;

/** The native methods of {@code Object}, {@code Class}, {@code System}, {@code Thread} and {@code Reference}. */
final class IntrinsicObjects {
    private static final class Record implements Cloneable {
        byte small = -2;
        char letter = '\uf00d';
        long large = Long.MIN_VALUE + 5;
        double real = -0.0;
        String text = "text";

        Record copy() throws CloneNotSupportedException {
            return (Record) clone();
        }

        @Override
        public String toString() {
            return text.concat(Long.toString(small + letter + large)).concat(Double.toString(real));
        }
    }

    static final class Classes {
        private static final Runnable LAMBDA = () -> {};
        private static final Class<?>[] CLASSES = {
            int.class, void.class, Object.class, String.class, Integer.class, Number.class, Comparable.class,
            Map.Entry.class, Record.class, int[].class, Object[].class, String[][].class, Comparable[].class,
            Cloneable.class, Runnable.class, LAMBDA.getClass(),
        };
        private static final Object[] OBJECTS = {null, "", 1, new int[0], new String[0], new String[0][], LAMBDA};

        @Compiled
        static Object[] properties(Class<?> it) {
            return new Object[] {
                it.isArray(), it.isInterface(), it.isPrimitive(), it.isHidden(), it.getModifiers(), it.getSuperclass(),
            };
        }

        @Compiled
        static boolean isAbove(Class<?> above, Class<?> below) {
            return above.isAssignableFrom(below);
        }

        @Compiled
        static int holds(Class<?> it, Object object) {
            return (it.isInstance(object) ? 1 : 0) + (object != null && object.getClass() == it ? 2 : 0);
        }

        @Compiled
        static Class<?> caller() {
            return MethodHandles.lookup().lookupClass();
        }

        static Object once() throws Throwable {
            return Sweep.run(Classes.class, sweep -> {
                sweep.under("caller").add(caller().getName());
                for (Class<?> it : CLASSES) {
                    for (Object property : properties(it)) {
                        sweep.under("properties").add(String.valueOf(property));
                    }
                    for (Class<?> other : CLASSES) {
                        sweep.under("isAssignableFrom").add(isAbove(it, other));
                    }
                    for (Object object : OBJECTS) {
                        sweep.under("isInstance").add(holds(it, object));
                    }
                }
            });
        }
    }

    static final class Instances {
        private static final MethodHandle MAKE = constructor();

        static MethodHandle constructor() {
            try {
                return MethodHandles.lookup().findConstructor(Record.class, MethodType.methodType(void.class));
            } catch (ReflectiveOperationException failure) {
                throw new AssertionError(failure);
            }
        }

        @Compiled
        static Record[] makeAndCopy() throws Throwable {
            Record made = (Record) MAKE.invokeExact();
            return new Record[] {made, made.copy()};
        }

        @Compiled
        static int hash(Object object) {
            return System.identityHashCode(object);
        }

        @Compiled
        static int inheritedHash(Record record) {
            return record.hashCode();
        }

        @Compiled
        static Thread current() {
            return Thread.currentThread();
        }

        @Compiled
        static long[] clocks() {
            return new long[] {System.nanoTime(), System.currentTimeMillis()};
        }

        static Object once() throws Throwable {
            return Sweep.run(Instances.class, Instances::sweep);
        }

        static void sweep(Sweep sweep) throws Throwable {
            Record[] records = makeAndCopy();
            sweep.under("clone").add(records[0] != records[1]).add(records[1].toString());

            Record record = records[0];
            int first = hash(record);
            sweep.under("hash").add(first == record.hashCode()).add(first == hash(record));
            synchronized (record) {
                sweep.add(first == inheritedHash(record));
                record.wait(1);
                sweep.add(first == hash(record));
            }
            sweep.add(inheritedHash(records[1]) == inheritedHash(records[1]));

            Thread[] seen = new Thread[1];
            Thread other = new Thread(() -> seen[0] = current());
            other.start();
            other.join();
            sweep.under("thread").add(seen[0] == other).add(current() == Thread.currentThread());

            long before = System.nanoTime();
            long[] clocks = clocks();
            sweep.under("clocks").add(before <= clocks[0] && clocks[0] <= System.nanoTime());
            sweep.add(clocks[1] > 1_000_000_000_000L && clocks[1] < 100_000_000_000_000L);
        }
    }

        /** Objects whose classes the compiler cannot know. */
    static final class Strangers {
        private static class Base {
            Object held = "held";

                        final Object copy() throws CloneNotSupportedException {
                return super.clone();
            }

            @Override
            public String toString() {
                return String.valueOf(held);
            }
        }

        private static final class Small extends Base implements Cloneable {}

        private static final class Wide extends Base implements Cloneable {
            long first = -1;
            Object last = this;

            @Override
            public String toString() {
                return String.valueOf(held).concat(Long.toString(first)).concat(last.getClass().getName());
            }
        }

        @Compiled
        static Object arrayOf(Class<?> component, int length) {
            return Array.newInstance(component, length);
        }

        @Compiled
        static int hashOf(Object object) {
            return object.hashCode();
        }

        @Compiled
        static Object[] copyInto(Object[] from, Object[] to) {
            System.arraycopy(from, 0, to, 1, from.length);
            return to;
        }

        static Object once() throws Throwable {
            return Sweep.run(Strangers.class, Strangers::sweep, Base.class.getName().concat("::copy/0"));
        }

        static void sweep(Sweep sweep) {
            for (Base original : new Base[] {new Small(), new Wide(), new Base()}) {
                sweep.under("clone").add(Cases.outcome(original::copy).toString().split(" ")[0]);
                sweep.under("hash").add(hashOf(original) == System.identityHashCode(original)).add(hashOf("text"));
            }
            for (Class<?> component : new Class<?>[] {byte.class, long.class, String.class, int[].class, Wide.class}) {
                for (int length : new int[] {0, 1, 9, 300_000}) {
                    Object array = arrayOf(component, length);
                    sweep.under("newInstance").add(array.getClass().getName()).add(Array.getLength(array));
                    sweep.add(length > 0 ? String.valueOf(Array.get(array, length - 1)) : "");
                }
            }
            Object[] mixed = {"a", null, "b"};
            for (Object[] target : new Object[][] {new String[4], new Comparable<?>[5], new Object[4]}) {
                sweep.under("arraycopy").add(Arrays.toString(copyInto(mixed, target)));
            }
        }
    }

static final class Notifications {
        @Compiled
        static void wake(Object lock) {
            synchronized (lock) {
                lock.notify();
                lock.notifyAll();
            }
        }

        @Compiled
        static void wakeUnlocked(Object lock) {
            lock.notify();
        }

        /** A lost notification makes it hang. */
        static Object once() throws Throwable {
            return Sweep.run(Notifications.class, sweep -> {
                Object lock = new Object();
                wake(lock);
                synchronized (lock) {
                    Thread waker = new Thread(() -> wake(lock));
                    waker.start();
                    lock.wait();
                }
                try {
                    wakeUnlocked(new Object());
                } catch (IllegalMonitorStateException thrown) {
                    sweep.under("unlocked").add(thrown.toString());
                }
            });
        }
    }

    static final class References {
        static Object once() throws Throwable {
            return Sweep.run(References.class, References::sweep, "java.lang.ref.Reference::refersToImpl/1",
                    "java.lang.ref.PhantomReference::refersToImpl/1");
        }

        static void sweep(Sweep sweep) {
            Object object = new Object();
            sweep(sweep.under("weak"), new WeakReference<>(object), object);
            sweep(sweep.under("phantom"), new PhantomReference<>(object, null), object);
        }

        static void sweep(Sweep sweep, Reference<Object> reference, Object object) {
            sweep.add(reference.refersTo(object)).add(reference.refersTo(sweep)).add(reference.refersTo(null));
            reference.clear();
            sweep.add(reference.refersTo(object)).add(reference.refersTo(null));
        }
    }

    /** Any loader may define a class with the name of one that has intrinsics. */
    static final class Namesakes extends ClassLoader {
        static Object once() throws Exception {
            Namesakes loader = new Namesakes();
            loader.defineRenamed(Impostors.class);
            Method ask = Vm.method(loader.defineRenamed(Deceived.class), "ask");
            Object interpreted = ask.invoke(null, 3);
            Vm.expect(ask, false);
            Vm.compile(ask);
            return Cases.all(interpreted, ask.invoke(null, 3));
        }

        /** The two names are of one length. */
        Class<?> defineRenamed(Class<?> original) throws Exception {
            try (InputStream file = original.getResourceAsStream("/" + original.getName().replace('.', '/') + ".class")) {
                String text = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1);
                text = text.replace("live/IntrinsicObjects$Impostors", "jdk/internal/util/Preconditions");
                return defineClass(null, text.getBytes(StandardCharsets.ISO_8859_1), 0, text.length());
            }
        }
    }

    public static final class Impostors {
        public static int checkIndex(int index, int length) {
            return index + length;
        }
    }

    public static final class Deceived {
        public static int ask(int index) {
            return Impostors.checkIndex(index, 10);
        }
    }
}
