package live;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/** The JDK's methods that switch virtual threads, with the native ones that they call expanded. */
final class Mounting {
    private static final int THREADS = 24, SWITCHES = 12;
    private static final String THREAD = "java.lang.VirtualThread", CONTINUATION = "jdk.internal.vm.Continuation";
    private static final MethodHandle GET_CACHE = find("java.lang.Thread", "scopedValueCache");
    private static final MethodHandle SET_CACHE = find("java.lang.Thread", "setScopedValueCache");
    private static final MethodHandle PIN = find(CONTINUATION, "pin"), UNPIN = find(CONTINUATION, "unpin");

    private static MethodHandle find(String holder, String name) {
        try {
            Method method = Vm.method(Class.forName(holder), name);
            method.setAccessible(true);
            return MethodHandles.lookup().unreflect(method);
        } catch (ReflectiveOperationException failure) {
            throw new AssertionError(failure);
        }
    }

    static final class Switches {
        static final Object MONITOR = new Object();

        static Object once() throws Throwable {
            List<String> callers = new ArrayList<>(List.of(THREAD + "::mount/0", THREAD + "::unmount/0",
                    THREAD + "::yieldContinuation/0", CONTINUATION + "::run/0"));
            callers.addAll(Runtime.version().feature() < 25
                    ? List.of(THREAD + "::run/1", THREAD + "::switchToCarrierThread/0", THREAD + "::switchToVirtualThread/1")
                    : List.of(THREAD + "$VThreadContinuation$1::run/0", THREAD + "::disableSuspendAndPreempt/0",
                            THREAD + "::enableSuspendAndPreempt/0"));
            return Sweep.run(Switches.class, Switches::sweep, callers.toArray(String[]::new));
        }

        static void sweep(Sweep sweep) throws Throwable {
            Object[] results = new Object[THREADS];
            Thread[] threads = new Thread[THREADS];
            for (int i = 0; i < THREADS; i++) {
                int id = i;
                threads[i] = Thread.ofVirtual().unstarted(() -> results[id] = Cases.outcome(() -> visit(threads[id], id)));
                threads[i].start();
            }
            System.gc();
            for (int id = 0; id < THREADS; id++) {
                threads[id].join();
                if (!results[id].equals("refused")) {
                    throw new AssertionError(results[id]);
                }
            }
            sweep.under("platform").add(pins());
        }

        static String visit(Thread self, int id) throws Throwable {
            for (int round = 0; round < SWITCHES; round++) {
                // Only the thread's handle, and then its continuation, keep this alive.
                cache(new Object[] {new int[] {id, round}});
                synchronized (MONITOR) {
                    Thread.yield();
                    require(Thread.holdsLock(MONITOR));
                }
                Thread.sleep(1);
                int[] cached = (int[]) ((Object[]) GET_CACHE.invokeExact())[0];
                require(cached[0] == id && cached[1] == round);
                require(Thread.currentThread() == self && !Thread.holdsLock(MONITOR));
                // Clearing this keeps the thread from being suspended or preempted.
                self.interrupt();
                require(Thread.interrupted());
            }
            cache(null);
            return pins();
        }

        static void require(boolean holds) {
            if (!holds) {
                throw new AssertionError();
            }
        }

        /** Each count that compiled code makes is undone by the native method, and the other way round. */
        static String pins() throws Throwable {
            pin();
            pin();
            UNPIN.invokeExact();
            UNPIN.invokeExact();
            PIN.invokeExact();
            unpin();
            try {
                unpin();
                return "uncounted";
            } catch (IllegalStateException underflow) {
                return "refused";
            }
        }

        @Compiled
        static void cache(Object[] cache) throws Throwable {
            SET_CACHE.invokeExact(cache);
        }

        @Compiled
        static void pin() throws Throwable {
            PIN.invokeExact();
        }

        @Compiled
        static void unpin() throws Throwable {
            UNPIN.invokeExact();
        }
    }
}
