package live;

import static live.Cases.all;
import static live.Cases.outcome;

import java.io.Serializable;
import java.lang.ref.WeakReference;
import java.util.RandomAccess;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Allocation, barriers and subtype checks, all of which differ with the collector or the pointer mode. */
final class Heap {
    static final class Fields {
        static final Object CONSTANT = new StringBuilder("constant");
        static volatile Object shared;

        boolean z;
        byte b;
        char c;
        short s;
        int i;
        volatile long j;
        float f;
        double d;
        Object o;

        static Object repeat() {
            return all(read(make()), read(fill(make(), -129, null)), read(fill(make(), 3, CONSTANT)), shared);
        }

        @Compiled
        static Fields make() {
            return new Fields();
        }

        @Compiled
        static Fields fill(Fields fields, int x, Object o) {
            fields.z = o == CONSTANT;
            fields.b = (byte) x;
            fields.c = (char) x;
            fields.s = (short) x;
            fields.i = x;
            fields.j = (long) x << 32;
            fields.f = x;
            fields.d = x;
            shared = fields.o = o;
            return fields;
        }

        @Compiled
        static Object read(Fields x) {
            return all(x.z, x.b, (int) x.c, x.s, x.i, x.j, x.f, x.d, x.o, CONSTANT);
        }
    }

    static final class Arrays {
        static Object repeat() {
            return all(each(0), each(3), areZeroed(), grid(2, 3), grid(0, 3), outcome(() -> grid(0, -1)), ragged(2));
        }

        @Compiled
        static Object each(int length) {
            return all(new boolean[length], new byte[length], new int[length], new double[length],
                    new String[length], new long[2], new float[0]);
        }

        /** Each is dirtied, and they pass through the young generation more than once. */
        @Compiled
        static boolean areZeroed() {
            int bits = 0;
            for (int length = 1; length < 1 << 20; length += length / 4 + 1) {
                byte[] bytes = new byte[length];
                for (int i = 0; i < length; i += length / 50 + 1) {
                    bits |= bytes[i] | bytes[length - 1 - i] & ~1;
                    bytes[i] = 1;
                }
            }
            return bits == 0;
        }

        @Compiled
        static Object grid(int rows, int columns) {
            long[][][] grid = new long[rows][columns][2];
            for (int row = 0; row < rows; row++) {
                grid[row][row + 1][1] = row + 5;
            }
            return grid;
        }

        @Compiled
        static Object ragged(int rows) {
            String[][][] grid = new String[rows][1][];
            grid[1][0] = new String[] {"last"};
            return all(grid, grid[0].getClass());
        }
    }

    /** A young collection finds these stores only by their cards. */
    static final class OldToYoung {
        static final OldToYoung OLD = new OldToYoung();
        static final Object[] TABLE = new Object[2000];
        static Object root, garbage;

        Object field;

        static Object repeat() {
            // This makes the holders old and their cards clean.
            System.gc();
            store(OLD, TABLE, 1999);
            Vm.collect();
            // A stale pointer would still find its object, until that space is used again.
            for (int i = 0; i < 100; i++) {
                garbage = new long[10_000];
            }
            return all(OLD.field, TABLE[0], TABLE[1999], root);
        }

        @Compiled
        static void store(OldToYoung holder, Object[] table, int index) {
            holder.field = new int[] {1};
            table[0] = new int[] {2};
            table[index] = new int[] {3};
            root = new int[] {4};
        }
    }

    static final class Subtypes {
        static class A {}
        static class B extends A {}
        static class C extends B implements RandomAccess {}
        static class D extends C {}
        static class E extends D {}
        static class F extends E {}
        static class G extends F {}
        /** From here on, too deep for the table of primary supertypes. */
        static class H extends G {}
        static class I extends H {}
        static class J extends I {}

        static Object repeat() {
            Object[] objects = {null, new A(), new C(), new H(), new I(), new J(), "text", new int[0], new J[0],
                new A[0][], new RandomAccess[0]};
            int[] answers = new int[objects.length];
            for (int i = 0; i < objects.length; i++) {
                answers[i] = classify(objects[i]);
            }
            return all(answers, fits(new RandomAccess[1], objects), fits(new I[1], objects),
                    fits(new Object[1][], objects));
        }

        @Compiled
        static int classify(Object o) {
            return (o instanceof B ? 1 : 0) | (o instanceof I ? 2 : 0) | (o instanceof RandomAccess ? 4 : 0)
                    | (o instanceof Serializable ? 8 : 0) | (o instanceof Object[] ? 16 : 0)
                    | (o instanceof RandomAccess[] ? 32 : 0) | (o instanceof A[] ? 64 : 0)
                    | (o instanceof Cloneable[] ? 128 : 0) | (o instanceof String ? 256 : 0);
        }

        @Compiled
        static int fits(Object[] array, Object[] values) {
            int bits = 0;
            for (Object value : values) {
                bits *= 2;
                try {
                    array[0] = value;
                } catch (ArrayStoreException e) {
                    bits++;
                }
            }
            return bits;
        }
    }

    static final class Finalizers {
        static final Semaphore FINALIZED = new Semaphore(0);

        static Object once() throws InterruptedException {
            make();
            Vm.compile(Finalizers.class, "make");
            make();
            System.gc();
            return FINALIZED.tryAcquire(2, 1, TimeUnit.MINUTES);
        }

        @Compiled
        static void make() {
            new Finalizers();
        }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            FINALIZED.release();
        }
    }

    /** A clone runs no constructor, and is finalised all the same. */
    static class ClonedFinalizers implements Cloneable {
        static final Semaphore FINALIZED = new Semaphore(0);
        static final ClonedFinalizers ORIGINAL = new ClonedFinalizers();
        /** With two classes, the compiler cannot know which is cloned. */
        static final ClonedFinalizers OTHER = new ClonedFinalizers() {};

        static Object once() throws Exception {
            ORIGINAL.copy();
            Vm.compile(ClonedFinalizers.class, "copy");
            for (int i = 0; i < 5; i++) {
                ORIGINAL.copy();
                OTHER.copy();
            }
            System.gc();
            return FINALIZED.tryAcquire(11, 1, TimeUnit.MINUTES);
        }

        @Compiled
        final void copy() throws CloneNotSupportedException {
            clone();
        }

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            FINALIZED.release();
        }
    }

    /** While G1 marks, it loses an object unless the barrier reports it. Other collectors just run the code. */
    static final class Marking {
        static Object kept;

        Object field;

        static Object once() {
            return all(survivesRevival(), survivesMove());
        }

        @Compiled
        static void revive(WeakReference<Object> weak) {
            kept = weak.get();
        }

        /** G1 does not look inside an object that is made while it marks. */
        @Compiled
        static Marking move(Marking from) {
            Marking to = new Marking();
            to.field = from.field;
            from.field = null;
            return to;
        }

        static boolean survivesRevival() {
            WeakReference<Object> weak = new WeakReference<>(kept = new Object());
            revive(weak);
            Vm.compile(Marking.class, "revive");
            Runnable action = () -> revive(weak);
            // It makes the object old, which `System.gc()` may not. A young pause would clear the reference.
            Vm.BOX.fullGC();
            kept = null;
            whileMarking("BEFORE MARKING COMPLETED", action);
            return kept != null && weak.get() == kept;
        }

        static boolean survivesMove() {
            Marking holder = new Marking();
            move(holder);
            Vm.compile(Marking.class, "move");
            WeakReference<Object> weak = new WeakReference<>(holder.field = new Object());
            System.gc();
            whileMarking("AFTER MARKING STARTED", () -> kept = move(holder));
            return weak.get() != null && weak.get() == ((Marking) kept).field;
        }

        static void whileMarking(String breakpoint, Runnable action) {
            if (!Vm.BOX.supportsConcurrentGCBreakpoints()) {
                action.run();
                return;
            }
            Vm.BOX.concurrentGCAcquireControl0();
            if (!Vm.BOX.concurrentGCRunTo0(breakpoint)) {
                throw new AssertionError(breakpoint);
            }
            action.run();
            Vm.BOX.concurrentGCRunToIdle0();
            Vm.BOX.concurrentGCReleaseControl0();
        }
    }
}
