// Entering a running loop, and the irreducible flow that it leads to.
package cases;

class OsrReleasesTheLockThatTheInterpreterTook extends Case {
    static Object first;

    static int sum(int n) {
        int sum = 0;
        for (int i = 0; i < 3; i++) {
            Object lock = new Object();
            if (first == null) first = lock;
            synchronized (lock) {
                for (int j = 0; j < n; j++) sum += i * j;
            }
        }
        return sum;
    }

    static int afresh(int n) {
        first = null;
        return sum(n) + (Thread.holdsLock(first) ? 1000 : 0);
    }

    void run() {
        first = this;
        warm("sum", 5);
        first = null;
        enterLoop("sum", 1, 5);
        show(Thread.holdsLock(first), afresh(5));
    }
}

class OsrPairsEachObjectWithItsLock extends Case {
    static int held(Object a, Object b) {
        return (Thread.holdsLock(a) ? 1 : 0) + (Thread.holdsLock(b) ? 2 : 0);
    }

    static int relock(Object a, Object b, int n) {
        int sum = 0;
        synchronized (a) {
            synchronized (b) {
                sum++;
            }
        }
        synchronized (b) {
            synchronized (a) {
                for (int i = 0; i < n; i++) sum += i;
                sum = sum * 4 + held(a, b);
            }
            sum = sum * 4 + held(a, b);
        }
        return sum * 4 + held(a, b);
    }

    void run() throws InterruptedException {
        Object a = new Object(), b = new Object();
        warm("relock", a, b, 3);
        // The hash lies in the header that a lock displaces.
        int hashOfA = a.hashCode(), hashOfB = b.hashCode();
        enterLoop("relock", 0, a, b, 4);
        enterLoop("relock", 0, a, a, 4);
        synchronized (a) {
            a.wait(1);
            enterLoop("relock", 0, a, b, 4);
        }
        show(a.hashCode() == hashOfA, b.hashCode() == hashOfB, held(a, b));
    }
}

class OsrLoadsFarSlotsOfTheBuffer extends Case {
    void run() {
        for (String name : new String[] {"past70", "past600", "past5000"}) {
            warm(name, this, 3);
            enterLoop(name, 0, this, 6);
            show(Thread.holdsLock(this));
        }
    }
}

class OsrIgnoresASlotOfConflictingTypes extends Case {
    void run() {
        warm("loop", 1, false);
        enterLoop("loop", 0, 1, true);
        enterLoop("loop", 0, 0, true);
    }
}

class OsrAcceptsALocalThatWasNullAtFirst extends Case {
    static int lengths(String[] words) {
        String last = null;
        int sum = 0;
        for (String word : words) {
            if (last != null) sum = sum * 3 + last.length();
            last = word;
        }
        return sum;
    }

    void run() {
        Object words = new String[] {"a", "sea", "of", "nodes"};
        warm("lengths", words);
        enterLoop("lengths", 0, words);
    }
}

class OsrDeclinesANonEmptyStack extends Case {
    void run() {
        warm("sum", 3);
        offerLoop("sum", 0, 10);
        call("sum", 10);
    }
}

class OsrDoesNotRepeatAnEffectBeforeTheBranch extends Case {
    void run() {
        warm("count", 3L);
        enterLoop("count", 0, 2L);
        enterLoop("count", 0, 9L);
    }
}

class OsrKeepsTheRangeCheckAfterTheLoop extends Case {
    static int read(int[] one, int k, int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) sum += i;
        return k > 0 ? sum + one[~k] : sum;
    }

    void run() {
        warm("read", new int[1], 1, 3);
        warm("read", new int[1], -1, 3);
        for (int k : new int[] {1, MAX, -1}) enterLoop("read", 0, new int[] {5}, k, 4);
    }
}

class IrreducibleStoreRunsAsOftenAsWritten extends Case {
    static int bumps;

    static int nest(int n) {
        int sum = bumps = 0;
        for (int i = 0; i < n; i++) {
            switch (i % 3) {
                case 0:
                    for (int j = 0; j < 3; j++) {
                        for (int k = 0; k < 4; k++) sum += j ^ k;
                    }
                    bumps++;
                    break;
                case 1:
                    sum *= 3;
                    break;
                default:
                    sum--;
            }
        }
        return sum * 100 + bumps;
    }

    void run() {
        warm("nest", 4);
        enterLoop("nest", 2, 8);
    }
}

class IrreducibleCastStaysBelowItsTest extends Case {
    static int scan(Object[] values) {
        int sum = 0;
        for (Object value : values) {
            try {
                for (int i = 0; i < 3; i++) {
                    if (i == 2 && !(value instanceof Integer)) throw (RuntimeException) value;
                    sum += i;
                }
            } catch (IllegalStateException e) {
                sum += e.getMessage().length();
            } catch (ClassCastException e) {
                sum += ((String) value).length() * 100;
            }
        }
        return sum;
    }

    void run() {
        warm("scan", (Object) new Object[] {1, 2, new IllegalStateException("rare")});
        enterLoop("scan", 1, (Object) new Object[] {1, new IllegalStateException("odd"), "text", 4, null});
    }
}

class IrreducibleLoopLivesWhileAnEntryDoes extends Case {
    void run() {
        for (String name : new String[] {"both", "first", "second", "neither"}) {
            for (int way = 0; way < 3; way++) warm(name, way, 5);
            for (int way = 0; way < 4; way++) call(name, way, 7);
        }
    }
}

class IrreducibleCoroutineResumesMidLoop extends Case {
    void run() {
        for (int state = 0; state < 4; state++) warm("resume", state, 4);
        for (int state = -1; state < 5; state++) call("resume", state, 6);
        enterLoop("resume", 0, 2, 6);
    }
}

/** Once one local has had an unexpected class, the entry knows the class of none, and so cannot name the arrays'. */
class OsrUsesArraysOfUnknownClass extends Case {
    static final class Holder {
        Integer boxed;
    }

    static final Holder HOLDER = new Holder();

    static long mix(int[] ints, byte[] bytes, boolean[] flags, String[] texts) {
        Integer stranger = HOLDER.boxed;
        long sum = 0;
        for (int i = 0; i < 2_000; i++) {
            int at = i % ints.length;
            ints[at] += bytes[i % bytes.length]--;
            flags[at] = !flags[at];
            sum += ints[at] + (flags[at] ? texts[i % texts.length].length() : 0);
        }
        sink = stranger;
        return sum;
    }

    void run() throws Exception {
        java.lang.reflect.Field field = sun.misc.Unsafe.class.getDeclaredField("theUnsafe");
        field.setAccessible(true);
        sun.misc.Unsafe unsafe = (sun.misc.Unsafe) field.get(null);
        unsafe.putObject(HOLDER, unsafe.objectFieldOffset(Holder.class.getDeclaredField("boxed")), "no integer");
        enterLoop("mix", 0, new int[3], new byte[] {1, -128}, new boolean[3], new String[] {"a", "bc"});
    }
}
