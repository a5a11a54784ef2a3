package live;

import static live.Cases.all;
import static live.Cases.describe;
import static live.Cases.outcome;

import java.io.IOException;
import jdk.internal.vm.annotation.ReservedStackAccess;

/** Throwing, catching and unwinding, with the interpreter's messages and stack traces. */
final class Exceptions {
    static final class Nulls {
        int field;
        Nulls next;

        static Object repeat() {
            Nulls last = new Nulls();
            return all(outcome(() -> read(null)), outcome(() -> read(last)), outcome(() -> write(null)), write(last),
                    outcome(() -> length(null)), length(new int[3]), outcome(() -> lock(null)), lock(last),
                    outcome(() -> rethrow(null)));
        }

        static int inlined(Nulls node) {
            return node.next.field;
        }

        @Compiled
        static int read(Nulls node) {
            return inlined(node) + 1;
        }

        @Compiled
        static int write(Nulls node) {
            return node.field = 4;
        }

        @Compiled
        static int length(int[] array) {
            return array.length;
        }

        @Compiled
        static int lock(Object lock) {
            synchronized (lock) {
                return 1;
            }
        }

        @Compiled
        static int rethrow(RuntimeException exception) {
            throw exception;
        }
    }

    /** An exception that its handler ignores is never made, but it must still find the right handler. */
    static final class Ignored {
        static Object repeat() {
            return all(pick(new int[] {6}, 0, 2), pick(null, 0, 1), pick(new int[1], 1, 1), pick(new int[1], 0, 0));
        }

        @Compiled
        static Object pick(int[] array, int index, int divisor) {
            try {
                return array[index] / divisor;
            } catch (StringIndexOutOfBoundsException | IllegalStateException e) {
                return "never";
            } catch (IndexOutOfBoundsException e) {
                return "outside";
            } catch (ArithmeticException e) {
                return e.getMessage();
            } catch (RuntimeException e) {
                return "other";
            }
        }
    }

    static final class Checks {
        static Object repeat() {
            long[] three = {1, 2, 3};
            return all(load(three, 2), outcome(() -> load(three, 3)), outcome(() -> load(three, Integer.MIN_VALUE)),
                    divide(Long.MIN_VALUE, -1), outcome(() -> divide(1, 0)),
                    cast("text"), cast(null), outcome(() -> cast(1)), outcome(() -> cast(three)),
                    store(new String[1], "text"), outcome(() -> store(new String[1], 1)),
                    outcome(() -> store(new String[0], 1)), outcome(() -> store(new Number[1][], three)),
                    allocate(2), outcome(() -> allocate(-5)));
        }

        @Compiled
        static long load(long[] array, int index) {
            return array[index];
        }

        @Compiled
        static long divide(long a, int b) {
            return a / b + (int) a % b;
        }

        @Compiled
        static CharSequence cast(Object object) {
            return (CharSequence) object;
        }

        @Compiled
        static Object store(Object[] array, Object value) {
            array[0] = value;
            return array;
        }

        @Compiled
        static Object allocate(int length) {
            return new short[length];
        }
    }

    static final class CaughtWhereThrown {
        static Object repeat() {
            return sum(new Object[] {1, null, "text", 0, 5}, 1L << 35);
        }

        @Compiled
        static Object sum(Object[] values, long sum) {
            StringBuilder log = new StringBuilder();
            for (int i = 0; i <= values.length; i++) {
                try {
                    sum++;
                    sum += 100 / (Integer) values[i];
                } catch (ArithmeticException | ClassCastException e) {
                    log.append(describe(e));
                } catch (RuntimeException e) {
                    log.append(i).append(describe(e));
                } finally {
                    sum *= 3;
                }
            }
            return all(sum, log);
        }
    }

    static final class Unwinding {
        static Object repeat() {
            Object a = new Object(), b = new Object();
            return all(outer(a, b, 0), outer(a, b, 1), outcome(() -> outer(a, b, 2)), outcome(() -> outer(a, a, 3)),
                    Thread.holdsLock(a), Thread.holdsLock(b), Thread.holdsLock(Unwinding.class));
        }

        @Compiled
        static Object outer(Object a, Object b, int kind) {
            double kept = kind * 1.5;
            synchronized (a) {
                try {
                    return middle(b, kind);
                } catch (IOException e) {
                    return all(describe(e), kept, Thread.holdsLock(a), Thread.holdsLock(b));
                }
            }
        }

        @Compiled
        static synchronized int middle(Object lock, int kind) throws IOException {
            synchronized (lock) {
                try {
                    return bare(kind) + 1;
                } catch (IllegalStateException e) {
                    throw new IllegalArgumentException("wrapped", e);
                }
            }
        }

        @Compiled
        static int bare(int kind) throws IOException {
            return thrower(kind) * 2;
        }

        @Compiled
        static int thrower(int kind) throws IOException {
            Vm.collect();
            return switch (kind) {
                case 1 -> throw new IOException("checked");
                case 2 -> throw new IllegalStateException("unchecked");
                case 3 -> throw new AssertionError("error");
                default -> 20;
            };
        }
    }

    static final class OutOfMemory {
        static Object repeat() {
            return all(allocate(1), allocate(Integer.MAX_VALUE), allocate(Integer.MAX_VALUE - 100));
        }

        @Compiled
        static Object allocate(int length) {
            try {
                return new long[length].length;
            } catch (OutOfMemoryError e) {
                return e.getMessage();
            }
        }
    }

    static final class StackOverflow {
        static int entered, left;

        static Object repeat() {
            Object lock = new Object();
            entered = left = 0;
            return all(catcher(lock), entered > 100, entered == left, Thread.holdsLock(lock));
        }

        @Compiled
        static Object catcher(Object lock) {
            try {
                return descend(lock, 1);
            } catch (StackOverflowError e) {
                return all(e.toString(), e.getStackTrace()[1].getMethodName());
            }
        }

        @Compiled
        static long descend(Object lock, long depth) {
            synchronized (lock) {
                entered++;
                try {
                    return descend(lock, depth + 1) + depth;
                } finally {
                    left++;
                }
            }
        }
    }

    /** The stack overflows in a critical section, which is let finish. */
    static final class ReservedStack {
        static int entered, left;

        static Object repeat() {
            entered = left = 0;
            try {
                return descend();
            } catch (StackOverflowError e) {
                return all(e.getMessage(), entered - left);
            }
        }

        @Compiled
        static int descend() {
            critical();
            return descend() + 1;
        }

        @Compiled
        @ReservedStackAccess
        static void critical() {
            entered++;
            nest(8);
            left++;
        }

        @Compiled
        static int nest(int levels) {
            return levels == 0 ? 0 : nest(levels - 1) + 1;
        }
    }
}
