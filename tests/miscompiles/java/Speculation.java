// Class hierarchy analysis, and bets that are lost.
package cases;

class InterfaceArrayTestIsNotFolded extends Case {
    interface Marked {}

    static class Plain {}

    static class Both extends Plain implements Marked {}

    static int test(Marked[] marked, Plain[] plain) {
        return (marked instanceof Plain[] ? 1 : 0) + (plain instanceof Marked[] ? 2 : 0) + (marked == (Object) plain ? 4 : 0);
    }

    static Object both() {
        return new Both[1];
    }

    void run() {
        warm("test", new Marked[1], new Plain[1]);
        call("test", new Marked[1], new Plain[1]);
        Object both = both();
        call("test", both, both);
    }
}

class DefaultMethodAndOverrideBothRun extends Case {
    interface Named {
        default int name() {
            return 1;
        }
    }

    abstract static class Base implements Named {}

    static class Overrides extends Base {
        @Override
        public int name() {
            return 2;
        }
    }

    static class Inherits extends Base {}

    static int ask(Base base, Named named) {
        return base.name() * 10 + named.name();
    }

    void run() {
        Object overrides = new Overrides();
        warm("ask", overrides, overrides);
        call("ask", overrides, overrides);
        // Only now is the sibling loaded.
        Object inherits = new Inherits();
        call("ask", inherits, overrides);
        call("ask", overrides, inherits);
    }
}

class TrapsGiveWayToSlowPaths extends Case {
    static int cast(Object value) {
        try {
            return ((String) value).length();
        } catch (ClassCastException e) {
            return -1;
        }
    }

    void run() {
        warm("cast", "text");
        for (int i = 0; i < 40; i++) callOnce("cast", i);
        warm("many", -1);
        for (int i = 0; i < 100; i++) callOnce("many", i % 50);
    }
}

class OverlappingCopyIsNotRepeated extends Case {
    static int shift(Object array, boolean isRare) {
        System.arraycopy(array, 0, array, 1, 3);
        return isRare ? 1 : 0;
    }

    void run() {
        warm("shift", new int[4], false);
        callOnce("shift", new int[] {1, 2, 3, 4}, true);
    }
}

/** A frame that is deoptimised at an athrow, while the VM makes the exception, throws what is in a register. */
class ThrownNullSurvivesDeoptimization extends Case {
    static volatile boolean isInvalidated;

    /** Nearly all of the loop's time goes into making exceptions, so that is where the other thread finds it. */
    static void disturb() {
        isInvalidated = false;
        new Thread(() -> {
            java.util.concurrent.locks.LockSupport.parkNanos(30_000_000);
            deoptimize();
            isInvalidated = true;
        }).start();
    }

    static int raise(RuntimeException thrown, boolean waits) {
        if (waits) disturb();
        int others = 0;
        do {
            try {
                throw thrown;
            } catch (RuntimeException caught) {
                if (caught.getClass() != NullPointerException.class) others = 1;
            }
        } while (waits && !isInvalidated);
        return others;
    }

    void run() {
        warm("raise", new IllegalStateException(), false);
        for (int i = 0; i < 3; i++) interpret("raise", null, true);
        for (int i = 0; i < 10; i++) callOnce("raise", null, true);
    }
}
