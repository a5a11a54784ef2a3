package objects;

import harness.Program;
import java.util.Map;
import java.util.Random;
import java.util.Stack;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** Thread-safe classes with no contention: monitors on shared and on local objects, a lock, and atomics. */
public final class Locks implements Program {
    static final class Statistics {
        private long total;
        private int count;

        synchronized void add(int value) {
            total += value;
            count++;
        }

        synchronized int count() {
            return count;
        }

        synchronized long mean() {
            return count() == 0 ? 0 : total / count();
        }

        synchronized void reset() {
            total = 0;
            count = 0;
        }
    }

    static final class Budget {
        private final Lock lock = new ReentrantLock();
        private int left = 20_000;

        boolean spend(int amount) {
            lock.lock();
            try {
                if (amount > left) {
                    return false;
                }
                left -= amount;
                return true;
            } finally {
                lock.unlock();
            }
        }
    }

    private final Statistics latencies = new Statistics();
    private final Map<String, AtomicLong> hits = new ConcurrentHashMap<>();
    private final String[] paths = new String[120];
    private final int[] times = new int[paths.length];

    public Locks() {
        Random random = new Random(12);
        for (int i = 0; i < paths.length; i++) {
            paths[i] = "/page/" + random.nextInt(12);
            times[i] = random.nextInt(400);
        }
    }

    private static int note(Statistics statistics, int time) {
        statistics.add(time);
        return statistics.count();
    }

    private static String label(String path, int time) {
        return new StringBuffer().append(path).append(' ').append(time).toString();
    }

    @Override
    public long run() {
        latencies.reset();
        hits.values().forEach(counter -> counter.set(0));
        Budget budget = new Budget();
        Stack<String> slow = new Stack<>();
        long checksum = 0;
        for (int i = 0; i < paths.length; i++) {
            checksum += note(latencies, times[i]);
            checksum += hits.computeIfAbsent(paths[i], path -> new AtomicLong()).incrementAndGet();
            if (budget.spend(times[i]) && times[i] > latencies.mean()) {
                slow.push(label(paths[i], times[i]));
            }
        }
        while (!slow.isEmpty()) {
            checksum = checksum * 31 + slow.pop().length();
        }
        return checksum;
    }
}
