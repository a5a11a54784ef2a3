package live;

import static live.Cases.all;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** Compiled frames are frozen, moved by the collector, invalidated, and thawed on other carriers. */
final class VirtualThreads {
    static final class Crowd {
        static final int THREADS = Integer.getInteger("threads", 1000);
        static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
        static final MethodHandle EPOCH = SITE.dynamicInvoker();

        /** With so many classes, a call of this stays a virtual one. */
        abstract static class Pause {
            abstract void await(Crowd crowd) throws InterruptedException;
        }

        static final Pause[] PAUSES = {
            new Pause() { @Override void await(Crowd crowd) throws InterruptedException { crowd.arrive(); } },
            new Pause() { @Override void await(Crowd crowd) throws InterruptedException { Thread.yield(); crowd.arrive(); } },
            new Pause() { @Override void await(Crowd crowd) throws InterruptedException { crowd.arrive(); Thread.yield(); } },
            new Pause() { @Override void await(Crowd crowd) throws InterruptedException { LockSupport.parkNanos(1); crowd.arrive(); } },
            new Pause() { @Override void await(Crowd crowd) throws InterruptedException { crowd.arrive(); Thread.sleep(1); } },
        };

        final CountDownLatch parked, gate = new CountDownLatch(1);
        final Object[] monitors = {new Object(), new Object(), new Object()};
        final long[] counts = new long[monitors.length];
        final AtomicLong sum = new AtomicLong();

        Crowd(int threads) {
            parked = new CountDownLatch(threads);
        }

        static Object once() throws Exception {
            List<Method> methods = List.of(Vm.method(Crowd.class, "work"), Vm.method(Crowd.class, "contend"));
            for (Pause pause : PAUSES) {
                Vm.BOX.testSetDontInlineMethod0(Vm.method(pause.getClass(), "await"), true);
            }
            run(10, () -> { });
            methods.forEach(Vm::profile);
            for (int round = 0; round < 4; round++) {
                run(50, () -> { });
                methods.forEach(Vm::compile);
            }
            Object moved = run(THREADS, System::gc);
            methods.forEach(Vm::compile);
            Object invalidated = run(THREADS, () -> {
                // The frozen frames have the old target as a constant.
                SITE.setTarget(MethodHandles.constant(int.class, 1_000_003));
                if (Vm.HAS_COMPILER && Vm.isCompiled(methods.get(0))) {
                    throw new AssertionError("the code did not depend on the target");
                }
                Vm.collect();
            });
            return all(moved, invalidated);
        }

        static Object run(int count, Runnable whileParked) throws InterruptedException {
            Crowd crowd = new Crowd(count);
            Thread[] threads = new Thread[count];
            for (int i = 0; i < count; i++) {
                int id = i;
                threads[i] = Thread.startVirtualThread(() -> crowd.start(id));
            }
            crowd.parked.await();
            whileParked.run();
            crowd.gate.countDown();
            for (Thread thread : threads) {
                thread.join();
            }
            return all(crowd.sum, crowd.counts);
        }

        void start(int id) {
            try {
                sum.addAndGet(work(id, id * 3L, id / 4.0, new int[] {id}, 1, 2, 3, 4, 5, "on the stack"));
            } catch (Throwable e) {
                throw new AssertionError(e);
            }
        }

        void arrive() throws InterruptedException {
            parked.countDown();
            gate.await();
        }

        @Compiled
        long work(int id, long wide, double real, int[] array, int a, int b, int c, int d, int e, String text) throws Throwable {
            Thread self = Thread.currentThread();
            int[] fresh = {id + 1, id + 2};
            PAUSES[id % PAUSES.length].await(this);
            long result = (int) EPOCH.invokeExact() * (long) id + wide + (long) real + array[0] + fresh[id & 1];
            result += contend(id, array) + a + b + c + d + e + text.length();
            return self == Thread.currentThread() && self.isVirtual() ? result : -1;
        }

        /** What it has computed before it waits for the monitor is in registers. */
        @Compiled
        long contend(int id, int[] array) {
            int which = id % monitors.length;
            long square = (long) id * id, mixed = square ^ square >>> 7;
            double root = Math.sqrt(square);
            synchronized (monitors[which]) {
                long count = counts[which];
                if (id % 8 == 0) {
                    // Where that unmounts the owner, the others must wait.
                    Thread.yield();
                }
                counts[which] = count + 1;
            }
            return square + mixed + (long) root + array[0];
        }
    }
}
