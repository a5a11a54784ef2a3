// Counters, range checks and loop transformations.
package cases;

class CounterWraps extends Case {
    static long climb(int x, int limit) {
        int trips = 0;
        do {
            x += 2_000_000_000;
        } while (++trips < limit && x < 0);
        return x * 100L + trips;
    }

    static int stride(int[] a, int start) {
        int sum = 0;
        for (int i = start; i < a.length; i += MAX) sum += a[i];
        return sum;
    }

    void run() {
        warm("climb", MIN, 9);
        for (int x : INTS) call("climb", x, 9);
        warm("stride", new int[] {1, 2, 3}, 0);
        for (int start = 0; start < 4; start++) call("stride", new int[] {1, 2, 3}, start);
    }
}

class IntCounterNeverReachesALongLimit extends Case {
    static long count(int start, long limit) {
        int trips = 0, i = start;
        for (; i < limit; i++) {
            if (++trips == 50) return -1L - i;
        }
        return i * 100L + trips;
    }

    void run() {
        warm("count", 0, 10L);
        warm("count", 0, 100L);
        for (long limit : new long[] {MAX, MAX + 1L, 1L << 32, Long.MAX_VALUE, MIN - 1L}) call("count", MAX - 5, limit);
        enterLoop("count", 0, MAX - 5, MAX + 1L);
    }
}

class LoopLimitsDoNotOverflow extends Case {
    static long split(int start, int bound) {
        long seen = 0;
        for (int i = start; i < start + 30; i++) {
            seen *= 4;
            if (i + 10 < bound) seen++;
            if (i - 10 > bound) seen += 2;
        }
        return seen;
    }

    static int shifted(int[] a, int start, int offset) {
        int sum = 0;
        for (int i = start; i < start + 20; i++) sum = sum * 3 + a[i + offset];
        return sum;
    }

    void run() {
        warm("split", 0, 15);
        for (int start : new int[] {0, MIN, MAX - 30, MAX - 29}) {
            for (int bound : new int[] {MIN, MIN + 12, MAX - 12, MAX}) call("split", start, bound);
        }
        int[] a = new int[24];
        for (int i = 0; i < a.length; i++) a[i] = i;
        warm("shifted", a, 0, 2);
        for (int start : new int[] {MAX - 20, MIN, MIN + 3}) {
            for (int first : new int[] {0, 4, 5, -1}) call("shifted", a, start, first - start);
        }
    }
}

class MergedRangeChecksThrowExactly extends Case {
    static int progress;

    static int read(int[] a, int i, boolean far) {
        progress = a[i + 1];
        if (far) progress += a[i + 5];
        progress += a[i - 1];
        if (far) progress += a[i + MAX];
        return progress += a[i + 2];
    }

    static int near(int[] a, int i, boolean flag) {
        progress = a[i] + a[i + 3];
        if (flag) progress += a[i - 2];
        return progress += a[i + 1];
    }

    void run() {
        int[] a = {1, 2, 4, 8, 16, 32, 64, 128};
        for (String name : new String[] {"read", "near"}) {
            warm(name, a, 2, false);
            warm(name, a, 2, true);
            for (int i : new int[] {2, 1, 0, -1, 4, 5, 6, 7, MAX, MAX - 2, MIN, MIN + 1}) {
                call(name, a, i, false);
                show(progress);
                call(name, a, i, true);
                show(progress);
            }
        }
    }
}

class FusedComparisonsKeepTheirOutcomes extends Case {
    static int effects;

    static int covering(int x) {
        return (x < 5 || x > 3 ? 1 : 0) + (x <= MAX - 1 || x >= MIN + 1 ? 2 : 0) + (x > 7 && x < 2 ? 4 : 0)
                + (x < 0 || x > MAX - 1 ? 8 : 0);
    }

    static int apart(int x, int n, boolean flag) {
        if (x < 0) return -1;
        if (flag) effects++;
        if (x >= n) return -2;
        return x;
    }

    void run() {
        warm("covering", 4);
        for (int x : INTS) call("covering", x);
        warm("apart", 1, 5, true);
        warm("apart", 1, 5, false);
        for (int x : new int[] {9, 1, -1, MIN}) {
            for (int n : new int[] {5, -1, 0}) call("apart", x, n, true);
        }
        show(effects);
    }
}

class EndPointsProveNothingOfTheMiddle extends Case {
    static int hits(int start, int stop, int bound) {
        int hits = 0;
        for (int i = start; i < stop; i++) {
            if (Integer.compareUnsigned(i, bound) < 0) hits++;
        }
        return hits;
    }

    void run() {
        warm("hits", 10, 30, 3);
        call("hits", -1, 30, 3);
        enterLoop("hits", 0, -4, 30, 3);
    }
}

class FillLoopKeepsItsOtherEffects extends Case {
    static int last;

    static void fill(byte[] a, int n) {
        for (int i = 0; i < n; i++) {
            a[i] = 7;
            last = i;
        }
    }

    static void twice(int[] a, int[] b, int n) {
        for (int i = 0; i < n; i++) {
            a[i] = 1;
            b[i + 1] = 2;
        }
    }

    void run() {
        warm("fill", new byte[40], 40);
        warm("twice", new int[40], new int[40], 39);
        for (int n : new int[] {0, 1, 17, 39, 41}) {
            call("fill", new byte[40], n);
            show(last);
            int[] a = new int[40];
            call("twice", a, a, n);
            call("twice", new int[40], new int[40], n);
        }
    }
}

class UnrollingStopsAtAnExit extends Case {
    static int total;

    static int add(int stop) {
        for (int i = 0; i < 8; i++) {
            total += i + 1;
            if (i == stop) return total;
        }
        return -total;
    }

    void run() {
        warm("add", 7);
        warm("add", 8);
        for (int stop = 0; stop < 9; stop++) call("add", stop);
    }
}

class NestedShortLoops extends Case {
    static int value;

    static int mix(int x) {
        for (int i = 1; i < 3; i++) {
            for (int j = i; j < 2; j++) x += 77;
            for (int j = 2; j > i - 1; j--) {
                for (int k = 0; k < 1; k++) value += x;
                x += value;
                x &= ~j;
                value &= x + i;
            }
        }
        return x ^ value;
    }

    void run() {
        warm("mix", 5);
        for (int x : INTS) call("mix", x);
        enterLoop("mix", 3, 12345);
    }
}

class LoopOfCopiesKeepsItsPoll extends Case {
    static int copy(byte[] from, byte[] to) {
        for (int i = 0; i < 5000; i++) System.arraycopy(from, 0, to, 0, from.length);
        return to[1];
    }

    void run() {
        warm("copy", new byte[] {1, 2}, new byte[2]);
        call("copy", new byte[] {3, 4}, new byte[2]);
    }
}

class SignTestStaysAboveALoadThatNeedsIt extends Case {
    static int diagonal(int[][] rows, int i) {
        if (i >= rows.length || i < 0) return -1;
        return i < rows[i].length ? rows[i][i] : 0;
    }

    static int isBelowItsElement(char[] chars, int i) {
        return i < chars.length && i >= 0 && i < chars[i] ? 1 : 0;
    }

    void run() {
        int[][] rows = {{1, 2}, {3, 4}};
        char[] chars = {5, 6};
        warm("diagonal", rows, 1);
        warm("isBelowItsElement", chars, 1);
        call("diagonal", rows, -2_000_000_000);
        call("isBelowItsElement", chars, -2_000_000_000);
    }
}

class IntsAreWholeInLongLanes extends Case {
    static long[] step(int from, int border) {
        long[] result = new long[64];
        for (int i = from; i < from + 64; i++) result[i - from] = i < border ? 1 : -1;
        return result;
    }

    static double[] split(double[] all, int border) {
        for (int i = 0; i < all.length; i++) all[i] = i > border ? 1.0 : 2.0;
        return all;
    }

    void run() {
        warm("step", 0, 30);
        warm("split", new double[64], 30);
        for (int border : new int[] {-1, 30, MIN}) {
            call("step", -32, border);
            call("split", new double[64], border);
        }
    }
}

class VectorOutlivesAMathCall extends Case {
    static double[] scale(double[] all, double factor, double x) {
        for (int i = 0; i < all.length; i++) all[i] = all[i] * factor + Math.pow(x, factor);
        return all;
    }

    void run() {
        double[] ones = new double[64];
        java.util.Arrays.fill(ones, 1);
        warm("scale", ones.clone(), 3.0, 0.3);
        callOnce("scale", ones, 3.0, 0.3);
    }
}

class OnlyTheProvenExitIsCounted extends Case {
    static long hash(long start, long limit) {
        long hash = 0;
        for (long i = start & 7; ; i++) {
            if (Math.min(i, 1000) >= limit) break;
            if (i >= 100) break;
            hash = hash * 31 + i;
        }
        return hash;
    }

    void run() {
        warm("hash", 0L, 90L);
        warm("hash", 0L, 200L);
        call("hash", 0L, Long.MIN_VALUE);
    }
}

class NeighbouringLoopsUnrollTogether extends Case {
    static long search(int[] all, int wanted) {
        long hash = 0;
        int i = 0;
        for (; i < all.length; i++) {
            if (all[i] == wanted) {
                for (int j = 0; j < i; j++) hash = hash * 31 + j;
                return hash;
            }
        }
        for (int j = 0; j < i; j++) hash = hash * 17 + j;
        return hash;
    }

    void run() {
        int[] all = new int[100];
        all[80] = 1;
        warm("search", all, 1);
        warm("search", all, 2);
        for (int wanted = 0; wanted < 3; wanted++) call("search", all, wanted);
    }
}

class StripResumesAtTheStartOfATrip extends Case {
    static void count(int[] counts) {
        int i = 0;
        do {
            counts[i]++;
            for (int spins = i & 0; spins > 0; ) spins--;
        } while (++i < 5000);
    }

    void run() {
        call("count", (Object) new int[5000]);
    }
}
