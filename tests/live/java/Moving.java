package live;

import static live.Cases.all;

import java.lang.ref.PhantomReference;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;

/** Compiled code goes on using objects in every way that needs a barrier, while the collector marks and moves them. */
final class Moving {
    private static final int CYCLES = Integer.getInteger("cycles", 6);
    /** Generational Shenandoah answers any request with a global cycle. Only a young one needs the cards. */
    private static final boolean YOUNG_CYCLES_NEED_GARBAGE = Boolean.getBoolean("youngCyclesNeedGarbage");

    static class Leaf {
        final int value;
        int visits;

        Leaf(int value) {
            this.value = value;
        }
    }

    static final class Twig extends Leaf {
        Twig(int value) {
            super(value);
        }
    }

    /** Collects over and over. The young generation's turn comes more often, where there is one. */
    static final class Collector extends Thread {
        /** It becomes 1. Counting with it takes no branch that a profile could miss. */
        volatile int done;
        byte[] garbage;

        @Override
        public void run() {
            for (int cycle = 0; cycle < CYCLES; cycle++) {
                System.gc();
                if (YOUNG_CYCLES_NEED_GARBAGE) {
                    allocateWholeHeap();
                } else {
                    Vm.collect();
                }
            }
            done = 1;
        }

        void allocateWholeHeap() {
            for (long left = Runtime.getRuntime().maxMemory(); left > 0; left -= garbage.length) {
                garbage = new byte[16 * 1024];
            }
        }
    }

    static final class Accesses implements Runnable {
        static final int NODES = 1500;
        static final String[] METHODS = {"visit", "constant", "mutate"};
        static final Leaf CONSTANT = new Leaf(-1);

        static final class Node {
            /** Each is also in a table, so two paths lead to it. */
            Leaf shared;
            /** Nothing else refers to these. One travels from node to node, and the other is often replaced. */
            Leaf travelling, young;
            /** Mostly it is only weakly reachable. */
            Leaf rescued;
            WeakReference<Leaf> weak, onlyWeak;
            PhantomReference<Leaf> phantom;
            Object garbage;
        }

        final Node[] nodes = new Node[NODES];
        final Leaf[] table = new Leaf[NODES];
        final AtomicReferenceArray<Leaf> atomics = new AtomicReferenceArray<>(NODES), atomicOnly = new AtomicReferenceArray<>(NODES);
        final Object[] others = {Thread.currentThread(), Leaf.class, Twig.class, CONSTANT};
        int rounds;
        /** A bit for each kind of access that has gone wrong. */
        int wrong;
        boolean hasMoved;

        Accesses() {
            for (int i = 0; i < NODES; i++) {
                Node node = nodes[i] = new Node();
                node.shared = table[i] = i % 2 == 0 ? new Leaf(i) : new Twig(i);
                node.travelling = new Leaf(i);
                node.young = new Leaf(i);
                node.weak = new WeakReference<>(node.shared);
                node.onlyWeak = new WeakReference<>(new Leaf(i));
                node.phantom = new PhantomReference<>(node.shared, null);
                node.garbage = new long[40];
                atomics.set(i, node.shared);
                atomicOnly.set(i, new Leaf(i));
            }
        }

        static Object once() throws InterruptedException {
            Accesses accesses = new Accesses();
            Collector idle = new Collector();
            idle.done = 1;
            Arrays.stream(METHODS).forEach(name -> Vm.profile(Accesses.class, name));
            // The profile must see cleared references, or the code would trap on the first.
            for (int round = 0; round < 3; round++) {
                accesses.mutate(idle);
                System.gc();
            }
            for (int round = 0; round < 3; round++) {
                Arrays.stream(METHODS).forEach(name -> Vm.compile(Accesses.class, name));
                accesses.mutate(idle);
            }
            // The VM refers to a thread through a handle, and a new one is sure to move.
            Thread mutator = new Thread(accesses);
            accesses.others[0] = mutator;
            mutator.start();
            mutator.join();
            boolean keptCode = Arrays.stream(METHODS).allMatch(name -> Vm.isCompiled(Vm.method(Accesses.class, name)));
            System.err.append("moved under a compiled frame: ").println(accesses.hasMoved && keptCode);
            long sum = 0;
            for (int i = 0; i < NODES; i++) {
                sum += accesses.nodes[i].travelling.value + accesses.atomicOnly.get(i).value;
            }
            return all(accesses.wrong, sum);
        }

        @Override
        public void run() {
            Collector collector = new Collector();
            collector.start();
            hasMoved = mutate(collector) != 0;
        }

        /** Gives zero only if none of the objects that its frame holds has moved meanwhile. */
        @Compiled
        long mutate(Collector collector) {
            Leaf first = table[0], last = table[NODES - 1], fresh = new Leaf(0);
            long before = Vm.address(first), lastBefore = Vm.address(last), freshBefore = Vm.address(fresh);
            for (int least = 3; least > 0; least -= collector.done) {
                rounds++;
                for (int i = 0; i < NODES; i++) {
                    wrong |= visit(i);
                }
                wrong |= bit(0, first != table[0] | last != table[NODES - 1] | constant() != others[3]);
            }
            return Vm.address(first) ^ before | Vm.address(last) ^ lastBefore | Vm.address(fresh) ^ freshBefore;
        }

        /** It is seldom on the stack, so only its entry barrier tells the collector of its constant. */
        @Compiled
        static Object constant() {
            return CONSTANT;
        }

        @Compiled
        int visit(int i) {
            Node node = nodes[i], other = nodes[(int) ((long) i * 7 + rounds) % NODES];
            Leaf leaf = table[i];
            int wrong = bit(1, node.shared != leaf | ++node.shared.visits != rounds | leaf.visits != rounds);

            Leaf travelling = node.travelling;
            node.travelling = other.travelling;
            other.travelling = travelling;
            wrong |= bit(2, node.young.value != i);
            if ((i + rounds) % 16 == 0) {
                node.young = new Leaf(i);
                node.garbage = new long[8];
            }

            wrong |= bit(3, !atomics.compareAndSet(i, leaf, leaf) | atomics.getAndSet(i, leaf) != leaf);
            int far = NODES - 1 - i;
            atomicOnly.set(i, atomicOnly.getAndSet(far, atomicOnly.getAndSet(i, null)));

            wrong |= bit(4, !node.weak.refersTo(leaf)) | bit(5, !node.phantom.refersTo(leaf));
            wrong |= bit(6, nodes[far].weak.get() != table[far]);
            Leaf rescued = node.rescued;
            if (rescued != null) {
                wrong |= bit(7, rescued.value != i | !node.onlyWeak.refersTo(rescued));
            }
            if ((i + rounds) % 8 == 0) {
                node.rescued = rescued == null ? node.onlyWeak.get() : null;
                if (rescued != null || node.rescued == null) {
                    node.onlyWeak = new WeakReference<>(new Leaf(i));
                }
            }

            Class<?> type = leaf.getClass();
            return wrong | bit(8, Thread.currentThread() != others[0] | type != others[1 + i % 2] | type.getSuperclass() == type);
        }

        static int bit(int number, boolean isSet) {
            return (isSet ? 1 : 0) << number;
        }
    }

    /** Frames that the collector has not scanned yet are returned to, and thrown to. */
    static final class DeepFrames {
        static final int DEPTH = 600;
        static final IllegalStateException THROWN = new IllegalStateException();

        final Leaf[] table = new Leaf[DEPTH + 1];
        int wrong;

        static Object once() throws InterruptedException {
            DeepFrames frames = new DeepFrames();
            for (int round = 0; round < 8; round++) {
                frames.descendAndReturn(round);
                if (round == 0) {
                    Vm.profile(DeepFrames.class, "descend");
                } else if (round > 2) {
                    Vm.compile(DeepFrames.class, "descend");
                    Vm.compile(DeepFrames.class, "passThrough");
                }
            }
            Collector collector = new Collector();
            collector.start();
            for (int round = 0; collector.done == 0; round++) {
                frames.descendAndReturn(round);
            }
            collector.join();
            return frames.wrong;
        }

        void descendAndReturn(int round) {
            wrong += descend(DEPTH, round % 2 == 0);
        }

        @Compiled
        int descend(int depth, boolean throwsAtBottom) {
            Leaf leaf = table[depth] = new Leaf(depth);
            int wrong = 0;
            try {
                wrong = depth == 0 ? passThrough(DEPTH / 4, throwsAtBottom) : descend(depth - 1, throwsAtBottom);
            } catch (IllegalStateException e) {
                leaf.visits++;
            }
            return wrong + Accesses.bit(0, leaf != table[depth] | leaf.value != depth);
        }

        @Compiled
        int passThrough(int depth, boolean throwsAtBottom) {
            return depth == 0 ? waitAtBottom(throwsAtBottom) : passThrough(depth - 1, throwsAtBottom) * 3;
        }

        /** A phase of the collector's is likely to begin just before it wakes. */
        static int waitAtBottom(boolean throwsAtBottom) {
            for (long start = System.nanoTime(); System.nanoTime() - start < 300_000; ) {
                Thread.onSpinWait();
            }
            if (throwsAtBottom) {
                throw THROWN;
            }
            return 0;
        }
    }
}
