package live;

import static live.Cases.all;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.ReentrantLock;

/** Threads that contend for locks and share young objects, while the young generation keeps filling. */
final class Threads {
    static final class Contention {
        static final int THREADS = 4, STEPS = 600;

        record Link(Link next, int value, long[] ballast) {}

        final Object monitor = new Object();
        final Object[] rarelyShared = {new Object(), new Object(), new Object(), new Object(), new Object()};
        final int[] counts = new int[rarelyShared.length];
        final ReentrantLock lock = new ReentrantLock();
        final ConcurrentHashMap<Integer, Integer> map = new ConcurrentHashMap<>();
        final BlockingQueue<Link> queue = new ArrayBlockingQueue<>(2);
        final AtomicLong taken = new AtomicLong();
        /** It has cards of its own, which only compiled code dirties. */
        final Link[] table = new Link[THREADS * STEPS];
        Link list;
        long lockedSum;
        int turn;

        static Object once() throws Exception {
            System.err.append("pointers: ").println(System.getProperty("java.vm.compressedOopsMode", "wide"));
            List<Method> methods = new ArrayList<>(List.of(Vm.method(ConcurrentHashMap.class, "merge"),
                    Vm.method(ArrayBlockingQueue.class, "put"), Vm.method(ArrayBlockingQueue.class, "take")));
            methods.forEach(method -> Vm.expect(method, false));
            for (String name : List.of("underMonitor", "underLock", "throughQueue", "takeTurn")) {
                methods.add(Vm.method(Contention.class, name));
            }
            ExecutorService pool = Executors.newFixedThreadPool(THREADS);
            List<Object> results = new ArrayList<>();
            for (int steps : new int[] {10, 50, STEPS, STEPS}) {
                Contention contention = new Contention();
                if (steps == STEPS) {
                    // Once it is old, what it points to is found only through the barriers.
                    System.gc();
                }
                results.add(contention.run(pool, steps));
                methods.forEach(Vm::compile);
            }
            pool.shutdown();
            return results.toArray();
        }

        Object run(ExecutorService pool, int steps) throws Exception {
            List<Callable<Object>> workers = new ArrayList<>();
            for (int thread = 0; thread < THREADS; thread++) {
                int id = thread;
                workers.add(() -> work(id, steps));
            }
            for (Future<Object> worker : pool.invokeAll(workers)) {
                worker.get();
            }
            long listSum = 0;
            for (Link link = list; link != null; link = link.next) {
                listSum += link.value;
            }
            for (Link link : table) {
                listSum = listSum * 3 + (link == null ? -1 : link.value);
            }
            return all(listSum, counts, lockedSum, taken, map.hashCode(), map.size(), turn);
        }

        Object work(int id, int steps) throws InterruptedException {
            for (int step = 0; step < steps; step++) {
                underMonitor(step);
                underLock(id, step);
                throughQueue(step);
                if (step % 50 == 0) {
                    takeTurn(id);
                }
            }
            return null;
        }

        @Compiled
        void underMonitor(int step) {
            synchronized (monitor) {
                Link old = list;
                synchronized (monitor) {
                    if (step % 16 == 0) {
                        Thread.yield();
                    }
                }
                list = new Link(old, step, null);
            }
            synchronized (rarelyShared[step % counts.length]) {
                counts[step % counts.length]++;
            }
        }

        @Compiled
        void underLock(int id, int step) {
            table[id * STEPS + step] = new Link(null, id ^ step, null);
            lock.lock();
            try {
                lockedSum += step;
            } finally {
                lock.unlock();
            }
            map.merge(step % 200, step, Integer::sum);
        }

        @Compiled
        void throughQueue(int step) throws InterruptedException {
            long[] ballast = new long[256];
            ballast[255] = step;
            queue.put(new Link(null, 1, ballast));
            Link link = queue.take();
            taken.addAndGet(link.ballast[255] + link.ballast[step % 255] + link.value);
        }

        @Compiled
        synchronized void takeTurn(int id) throws InterruptedException {
            while (turn % THREADS != id) {
                wait();
            }
            turn++;
            notifyAll();
        }
    }
}
