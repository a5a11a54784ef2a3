package live;

import static live.Cases.all;
import static live.Cases.outcome;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Code that was compiled for one state of the program, and then meets another. */
final class Speculation {
    static final class UntakenBranch {
        static int effects;

        static Object once() {
            Vm.profile(UntakenBranch.class, "outer");
            for (int i = 0; i < 3000; i++) {
                outer(i, i, 0.5f, "warm");
            }
            Vm.compile(UntakenBranch.class, "outer");
            Object lock = new StringBuilder("cold");
            return all(outer(1, 2, 3, lock), outer(-1, 1L << 40, -0.0f, lock), effects, Thread.holdsLock(lock));
        }

        @Compiled
        static double outer(int i, long j, float f, Object lock) {
            synchronized (lock) {
                effects++;
                return j + ((double) f + inner(i, lock));
            }
        }

        static synchronized int inner(int i, Object lock) {
            effects++;
            return i >= 0 ? i : Thread.holdsLock(lock) ? -10 : -20;
        }
    }

    static final class NewReceiver {
        static Object once() {
            Vm.profile(NewReceiver.class, "length");
            for (int i = 0; i < 3000; i++) {
                length("warm");
            }
            List<Object> results = new ArrayList<>();
            for (Object text : new Object[] {"text", new StringBuilder("a"), new StringBuffer("ab"), null, 1}) {
                Vm.compile(NewReceiver.class, "length");
                results.add(outcome(() -> length(text)));
            }
            return results;
        }

        @Compiled
        static int length(Object text) {
            return ((CharSequence) text).length();
        }
    }

    /** The class that breaks the assumption is loaded while a frame relies on it. */
    static final class NewSubclass {
        static class Base {
            int value() {
                return 1;
            }
        }

        static Object once() {
            sum(new Base(), "live.Speculation$NewSubclass$Base");
            Vm.compile(NewSubclass.class, "sum");
            return sum(new Base(), "live.Latecomer");
        }

        @Compiled
        static int sum(Base first, String name) {
            return first.value() * 10 + load(name).value();
        }

        static Base load(String name) {
            try {
                return (Base) Class.forName(name).getDeclaredConstructor().newInstance();
            } catch (ReflectiveOperationException e) {
                throw new AssertionError(e);
            }
        }
    }

    static final List<String> LOG = new ArrayList<>();

    static int log(String event) {
        LOG.add(event);
        return LOG.size();
    }

    /** The call is bound to the interpreter, and then repointed to code that was compiled during initialisation. */
    static final class FailedInitialisation {
        static class Doomed {
            static int value = 1;

            static int get() {
                return value;
            }

            static {
                Vm.expect(Vm.method(Doomed.class, "get"), false);
                Vm.profile(FailedInitialisation.class, "call");
                call();
                Vm.compile(Doomed.class, "get");
                call();
                value /= 0 * call();
            }
        }

        static int call() {
            return Doomed.get();
        }

        static Object once() {
            return all(failureOfCall(), failureOfCall());
        }

        static Object failureOfCall() {
            try {
                return call();
            } catch (LinkageError e) {
                return e.getClass();
            }
        }
    }

    static final class Initialisation {
        static class ByField {
            static int value = log("field");
        }

        static class ByCall {
            static {
                log("call");
            }

            static int value() {
                return 5;
            }
        }

        static class ByNew {
            int value = log("constructor");

            static {
                log("new");
            }
        }

        static class Failing {
            static int value = 1 / (log("failing") * 0);
        }

        /** The classes are loaded, but only their first use may initialise them. */
        static Object once() {
            List<Object> results = new ArrayList<>(List.of(ByField.class, ByCall.class, ByNew.class, Failing.class));
            for (int kind : new int[] {0, 1, 1, 2, 2, 3, 3, 4, 4, 4, 0}) {
                Vm.compile(Initialisation.class, "use");
                results.add(outcome(() -> use(kind)));
            }
            return all(results, LOG);
        }

        @Compiled
        static int use(int kind) {
            log("use");
            return switch (kind) {
                case 1 -> ByField.value;
                case 2 -> ByCall.value();
                case 3 -> new ByNew().value;
                case 4 -> Failing.value;
                default -> 0;
            };
        }
    }

    /** The initialising thread may use the class, and any other must wait. */
    static final class DuringInitialisation {
        static final CountDownLatch STARTED = new CountDownLatch(1);
        static final Thread OTHER = new Thread(DuringInitialisation::readFromOutside);
        static int seenInside, seenOutside;

        static class Slow {
            static int value = 1;

            static {
                for (int round = 0; round < 4; round++) {
                    Vm.compile(DuringInitialisation.class, "read");
                    seenInside += read();
                }
                startOther();
                value = 2;
            }
        }

        static Object once() throws InterruptedException {
            int value = Slow.value;
            OTHER.join();
            return all(seenInside, seenOutside, value);
        }

        /** A thread that wrongly goes ahead ends while we wait. */
        static void startOther() {
            try {
                OTHER.start();
                STARTED.await();
                OTHER.join(200);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }

        static void readFromOutside() {
            STARTED.countDown();
            seenOutside = read();
        }

        @Compiled
        static int read() {
            return Slow.value;
        }
    }

    static final class DiscardedDuringACall {
        static final Method SUBJECT = Vm.method(DiscardedDuringACall.class, "waiting");

        static Object once() {
            List<Object> results = new ArrayList<>();
            for (int x : new int[] {1, 0, 2, 0}) {
                Object lock = new StringBuilder("lock");
                results.add(java.util.Arrays.deepToString((Object[]) waiting(x, 1L << 40, 2.5, lock)));
                results.add(Thread.holdsLock(lock));
                Vm.compile(SUBJECT);
            }
            return results;
        }

        @Compiled
        static Object waiting(int x, long j, double d, Object lock) {
            synchronized (lock) {
                try {
                    return all(j + x, d * x, discard(x), lock);
                } catch (ArithmeticException e) {
                    return all(j, d, e.getMessage(), Thread.holdsLock(lock));
                }
            }
        }

        static Object discard(int x) {
            Vm.deoptimize(SUBJECT);
            Vm.collect();
            return new int[] {10 / x};
        }
    }

    /** The test checks that the traps stop long before the calls do. */
    static final class AlwaysFailing {
        static Object once() {
            Method subject = Vm.method(AlwaysFailing.class, "fail");
            int sum = 0;
            for (int i = 0; i < 600; i++) {
                Vm.compile(subject);
                sum += fail(i, new int[0], "text", null);
            }
            return sum;
        }

        @Compiled
        static int fail(int i, int[] empty, Object text, int[] absent) {
            try {
                return switch (i % 12) {
                    case 0 -> empty[0];
                    case 1 -> empty[i];
                    case 2 -> empty[1];
                    case 3 -> empty[2];
                    case 4 -> empty[3];
                    case 5 -> empty[4];
                    case 6 -> empty[5];
                    case 7 -> (Integer) text;
                    case 8 -> absent.length;
                    case 9 -> i / empty.length;
                    case 10 -> new int[-i].length;
                    default -> empty[-1];
                };
            } catch (RuntimeException e) {
                return i;
            }
        }
    }
}

final class Latecomer extends Speculation.NewSubclass.Base {
    @Override
    int value() {
        return 2;
    }
}
