package live;

/** Spends three parts of its time in one inlined loop and one in another. Neither is long enough to need a poll. */
final class Sampled {
    private static final long LEAST_NANOSECONDS = 3_000_000_000L;

    static int most(int[] values, int hash) {
        for (int i = 0; i < values.length; i++) { // most
            hash = (hash ^ hash >>> 7) * 31 + values[i]; // most
        }
        return hash;
    }

    static int rest(int[] values, int hash) {
        for (int i = 0; i < values.length; i++) { // rest
            hash = (hash ^ hash >>> 7) * 31 + values[i]; // rest
        }
        return hash;
    }

    static int both(int[] three, int[] one, int hash) {
        return rest(one, most(three, hash));
    }

    public static void main(String[] arguments) {
        int[] three = new int[12_000], one = new int[4_000];
        Vm.BOX.testSetDontInlineMethod0(Vm.method(Sampled.class, "both"), true);
        Vm.compile(Sampled.class, "both");
        int hash = 1, rounds = 0;
        // The first bound gives enough samples on a busy machine, and the second on a fast one.
        for (long start = System.nanoTime(); rounds < 80_000 || System.nanoTime() - start < LEAST_NANOSECONDS; rounds++) {
            hash = both(three, one, hash);
        }
    }
}
