package live;

import static live.Cases.all;
import static live.Cases.outcome;

import java.lang.reflect.Method;

/**
 * On-stack replacement, at the VM's own request. The test lowers the thresholds, so that a loop is in Seaway's code
 * well before trip {@link #LATE}. What happens then is hidden in a call, since a branch to it would be a trap.
 */
final class Loops {
    static final int TRIPS = 6000, LATE = 5000;

    /** With this property the frame that is replaced is one of C1's, and otherwise the interpreter's. */
    static final boolean FROM_C1 = Boolean.getBoolean("from.c1");

    static Runnable event;

    static {
        Vm.BOX.testSetDontInlineMethod0(Vm.method(Loops.class, "tick"), true);
    }

    static void tick(int trip) {
        if (trip == LATE) {
            event.run();
        }
    }

    static void prepare(Class<?> subject, Runnable newEvent) {
        event = newEvent;
        if (FROM_C1) {
            Vm.profile(subject, "loop");
        }
    }

    static final class EveryKindOfLocal {
        static Object once() {
            prepare(EveryKindOfLocal.class, Vm::collect);
            return new EveryKindOfLocal().loop(true, (byte) -1, '\uffff', (short) -2, -3, 1L << 40, -0.0f, 0.1);
        }

        int field = 7;

        @Compiled(osr = true)
        Object loop(boolean z, byte b, char c, short s, int i, long j, float f, double d) {
            Object dead = new int[1], alwaysNull = null, nullAtFirst = null;
            String text = dead.getClass().getName();
            int[] counts = new int[4];
            long untouched = -j;
            for (int trip = 0; trip < TRIPS; trip++) {
                z = !z;
                b += 3;
                c += 5;
                s -= 7;
                i = i * 31 + b + c + s + field;
                j = j * 17 + i;
                f += 0.25f;
                d = d * 0.5 + f;
                counts[trip & 3] += i;
                nullAtFirst = text;
                tick(trip);
            }
            return all(z, b, (int) c, s, i, j, f, d, alwaysNull, nullAtFirst, counts, untouched);
        }
    }

    static final class NestedMonitors {
        static Object once() {
            prepare(NestedMonitors.class, Vm::collect);
            NestedMonitors self = new NestedMonitors();
            Object hashed = new Object(), inflated = new Object();
            int hash = hashed.hashCode();
            Object result = outcome(() -> self.loop(hashed, inflated));
            return all(result, hash == hashed.hashCode(), isFree(self), isFree(hashed), isFree(inflated));
        }

        @Compiled(osr = true)
        synchronized Object loop(Object hashed, Object inflated) throws InterruptedException {
            int sum = 0;
            synchronized (hashed) {
                synchronized (inflated) {
                    inflated.wait(1);
                    synchronized (hashed) {
                        for (int trip = 0; trip < TRIPS; trip++) {
                            synchronized (inflated) {
                                sum += trip;
                                tick(trip);
                            }
                        }
                    }
                    sum = sum * 4 + held(hashed, inflated);
                }
                sum = sum * 4 + held(hashed, inflated);
            }
            return all(sum, held(hashed, inflated), Thread.holdsLock(this));
        }

        static int held(Object a, Object b) {
            return (Thread.holdsLock(a) ? 2 : 0) + (Thread.holdsLock(b) ? 1 : 0);
        }
    }

    static boolean isFree(Object lock) {
        Thread taker = new Thread(() -> {
            synchronized (lock) {
                lock.notify();
            }
        });
        taker.setDaemon(true);
        taker.start();
        return !Thread.holdsLock(lock) && outcome(() -> {
            taker.join(60_000);
            return taker.isAlive();
        }).equals(false);
    }

    static final class MovingCollection {
        record Link(Link next, int value) {}

        static Object once() {
            prepare(MovingCollection.class, System::gc);
            int sum = 0;
            for (Link link = loop(new Link(null, -1)); link != null; link = link.next) {
                sum = sum * 3 + link.value;
            }
            return sum;
        }

        /** It fills the young generation several times over. */
        @Compiled(osr = true)
        static Link loop(Link first) {
            Link last = first;
            synchronized (first) {
                for (int trip = 0; trip < TRIPS; trip++) {
                    int[] garbage = new int[1000];
                    garbage[trip % 1000] = last.value + first.value;
                    tick(trip);
                    last = new Link(last, garbage[trip % 1000] ^ trip);
                }
            }
            return last;
        }
    }

    static final class ExceptionWithALockHeld {
        static Object once() {
            prepare(ExceptionWithALockHeld.class, () -> {
                throw new IllegalStateException("late");
            });
            Object lock = new Object();
            int[] reached = new int[1];
            return all(outcome(() -> loop(lock, reached)), reached, isFree(lock), isFree(ExceptionWithALockHeld.class));
        }

        @Compiled(osr = true)
        static synchronized int loop(Object lock, int[] reached) {
            synchronized (lock) {
                for (int trip = 0; trip < TRIPS; trip++) {
                    reached[0] = trip;
                    tick(trip);
                }
            }
            return 0;
        }
    }

    static final class Trap {
        static Object once() {
            prepare(Trap.class, null);
            Object lock = new Object();
            return all(loop(lock, new int[LATE]), isFree(lock));
        }

        @Compiled(osr = true)
        static Object loop(Object lock, int[] tooShort) {
            long sum = 1L << 40;
            double half = 0;
            synchronized (lock) {
                try {
                    for (int trip = 0; trip < TRIPS; trip++) {
                        half += 0.5;
                        sum += trip + tooShort[trip];
                    }
                    return null;
                } catch (ArrayIndexOutOfBoundsException e) {
                    return all(sum, half, Thread.holdsLock(lock), Cases.describe(e));
                }
            }
        }
    }

    static final class Invalidation {
        static Object once() {
            Method loop = Vm.method(Invalidation.class, "loop");
            prepare(Invalidation.class, () -> Vm.deoptimize(loop));
            Object lock = new Object();
            return all(loop(lock), isFree(lock));
        }

        @Compiled(osr = true)
        static Object loop(Object lock) {
            long sum = 0;
            synchronized (lock) {
                for (int trip = 0; trip < TRIPS; trip++) {
                    sum = sum * 3 + trip;
                    tick(trip);
                }
                return all(sum, Thread.holdsLock(lock));
            }
        }
    }

    /** Only a poll lets the other thread's collection, and then its invalidation, reach this loop. */
    static final class Polls {
        static volatile boolean isDone;
        static volatile int trips;

        static Object once() {
            prepare(Polls.class, null);
            new Thread(() -> {
                while (trips < TRIPS) {
                    Thread.yield();
                }
                System.gc();
                Vm.deoptimize(Vm.method(Polls.class, "loop"));
                isDone = true;
            }).start();
            return loop(new long[] {0, 0}, 0.5);
        }

        @Compiled(osr = true)
        static Object loop(long[] counts, double step) {
            long count = 0;
            double sum = 0;
            while (!isDone) {
                counts[0]++;
                sum += step;
                trips = (int) Math.min(++count, TRIPS);
            }
            return all(counts[0] == count, sum == count * step);
        }
    }

    static final class InnerLoopInAHandler {
        static Object once() {
            prepare(InnerLoopInAHandler.class, null);
            return loop(0);
        }

        @Compiled(osr = true)
        static Object loop(int zero) {
            long sum = 0;
            for (int outer = 0; outer < 3; outer++) {
                try {
                    sum /= zero;
                } catch (ArithmeticException e) {
                    for (int inner = 0; inner < TRIPS; inner++) {
                        sum = sum * 5 + (inner ^ outer);
                    }
                    sum += e.getMessage().length();
                }
            }
            return sum;
        }
    }

    /** The interpreter does not hand over its operand stack, so this entry is refused. */
    static final class OperandsOnTheStack {
        static Object once() {
            prepare(OperandsOnTheStack.class, null);
            return loop(3);
        }

        static int loop(int x) {
            return x * 7 + switch (x) {
                default -> {
                    for (int trip = 0; trip < TRIPS; trip++) {
                        x = x * 3 + trip;
                    }
                    yield x;
                }
            };
        }
    }
}
