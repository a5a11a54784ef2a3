package live;

import static live.Cases.all;
import static live.Cases.outcome;

import java.io.IOException;
import java.io.InputStream;
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;
import java.util.function.IntSupplier;

/** What the VM and other threads do to compiled code from outside. */
final class Interruptions {
    static void awaitBlocked(Thread thread) {
        while (thread.getState() != Thread.State.BLOCKED) {
            Thread.yield();
        }
    }

    static final class DiscardedWhileBlocked {
        static int effects;

        static Object once() throws InterruptedException {
            return all(block("inBlock", new Object()), block("inMethod", DiscardedWhileBlocked.class));
        }

        static Object block(String name, Object lock) throws InterruptedException {
            Method method = Vm.method(DiscardedWhileBlocked.class, name);
            Object[] result = new Object[2];
            Runnable call = () -> {
                result[0] = outcome(() -> method.invoke(null, lock, new int[] {effects}, 1L << 40, 0.5));
                result[1] = Thread.holdsLock(lock);
            };
            call.run();
            Vm.compile(method);
            Thread waiter = new Thread(call);
            synchronized (lock) {
                waiter.start();
                awaitBlocked(waiter);
                Vm.collect();
                Vm.deoptimize(method);
            }
            waiter.join();
            return result;
        }

        @Compiled
        static Object inBlock(Object lock, int[] young, long j, double d) {
            effects++;
            synchronized (lock) {
                return all(++effects, young, j, d, Thread.holdsLock(lock));
            }
        }

        @Compiled
        static synchronized Object inMethod(Object lock, int[] young, long j, double d) {
            return all(++effects, young, j, d, Thread.holdsLock(lock));
        }
    }

    static final class AsynchronousException {
        static volatile boolean isSpinning;

        @SuppressWarnings({"deprecation", "removal"})
        static Object once() throws InterruptedException {
            Object lock = new Object();
            spin(lock, 3);
            Vm.compile(AsynchronousException.class, "spin");
            // Later JDKs let only a debugger stop a thread.
            if (Runtime.version().feature() > 17) {
                return spin(lock, 3);
            }
            isSpinning = false;
            Object[] result = new Object[2];
            Thread victim = new Thread(() -> {
                result[0] = spin(lock, Long.MAX_VALUE);
                result[1] = Thread.holdsLock(lock);
            });
            victim.start();
            while (!isSpinning) {
                Thread.yield();
            }
            victim.stop();
            victim.join();
            return result;
        }

        @Compiled
        static Object spin(Object lock, long trips) {
            try {
                synchronized (lock) {
                    for (long trip = 0; trip < trips; trip++) {
                        isSpinning = true;
                    }
                }
                return "ended";
            } catch (Error stop) {
                return stop.getClass();
            }
        }
    }

    static final class Reachability {
        static Object once() {
            fenced();
            Vm.compile(Reachability.class, "fenced");
            Method get = Vm.method(Reference.class, "get");
            Vm.expect(get, false);
            Vm.compile(get);
            Vm.compile(Reachability.class, "read");
            Object kept = "kept";
            Reference<Object> weak = new WeakReference<>(new Object());
            return all(fenced(), read(new WeakReference<>(kept)), read(new SoftReference<>(kept)), read(weak));
        }

        /** Nothing but the fence uses the object after the collection. */
        @Compiled
        static boolean fenced() {
            Object object = new Object();
            WeakReference<Object> weak = new WeakReference<>(object);
            System.gc();
            boolean isAlive = !weak.refersTo(null);
            Reference.reachabilityFence(object);
            return isAlive;
        }

        @Compiled
        static Object read(Reference<Object> reference) {
            return reference.get();
        }
    }

    /** Neither compiled code nor the agent may keep a class loaded, or confuse it with its successor. */
    static final class Unloading {
        static final class Loader extends ClassLoader {
            IntSupplier plugin() throws IOException, ReflectiveOperationException {
                try (InputStream file = Loader.class.getResourceAsStream("Interruptions$Plugin.class")) {
                    byte[] bytes = file.readAllBytes();
                    return (IntSupplier) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
                }
            }
        }

        static Object once() throws Exception {
            return all(generation(), generation(), generation());
        }

        static Object generation() throws Exception {
            int[] results = new int[2];
            WeakReference<Object> loader = use(results);
            System.gc();
            return all(results, loader.refersTo(null));
        }

        static WeakReference<Object> use(int[] results) throws Exception {
            Loader loader = new Loader();
            IntSupplier plugin = loader.plugin();
            Vm.profile(Unloading.class, "call");
            results[0] = call(plugin);
            Vm.compile(plugin.getClass(), "getAsInt");
            Vm.compile(Unloading.class, "call");
            results[1] = call(plugin);
            return new WeakReference<>(loader);
        }

        @Compiled
        static int call(IntSupplier supplier) {
            return supplier.getAsInt();
        }
    }

    public static final class Plugin implements IntSupplier {
        static int calls;

        public Plugin() {}

        @Override
        public int getAsInt() {
            return ++calls;
        }
    }

    static final class FullHeap {
        record Link(Link next, long[] ballast) {}

        static Object once() {
            fill(3);
            Vm.compile(FullHeap.class, "fill");
            return all(fill(Integer.MAX_VALUE), fill(3));
        }

        @Compiled
        static Object fill(int links) {
            Link list = null;
            try {
                for (int i = 0; i < links; i++) {
                    list = new Link(list, new long[20_000]);
                }
                return list.ballast.length;
            } catch (OutOfMemoryError e) {
                list = null;
                return e.getClass();
            }
        }
    }
}
