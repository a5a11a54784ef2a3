package cases;

/** The header's phi becomes a cast that depends on the header, and the poll's state names it. */
class StripHasItsOwnCopyOfACast extends Case {
    static Object text = "abc";

    static int vectorised(int n) {
        int[] a = new int[n];
        String s = (String) text;
        for (int i = 0; i < a.length; i++) {
            a[i] = i;
            s = (String) text;
        }
        return s.length() + a[n / 2];
    }

    static int unrolled(int n) {
        String s = (String) text;
        int hash = 0;
        for (int i = 0; i < n; i++) {
            hash = hash * 31 + i;
            s = (String) text;
        }
        return s.length() + hash;
    }

    void run() {
        for (String name : new String[] {"vectorised", "unrolled"}) {
            warm(name, 6_000);
            call(name, 40_001);
        }
    }
}

/** Each load is safe by a test before the loop together with the counter's range, which the next trip's lacks. */
class UnrolledLoadStaysWithinItsTrip extends Case {
    static int remainder(int[] a, int[] b) {
        int hash = 0;
        for (int i = b.length; i > 0; i--) hash = hash * 31 + a[i % a.length];
        return hash;
    }

    static int half(int[] a) {
        int hash = 0;
        if (a.length > 50) for (int i = 0; i < 100; i++) hash = hash * 31 + a[i >> 1];
        return hash;
    }

    void run() {
        int[] a = new int[51];
        java.util.Arrays.setAll(a, i -> i * i);
        warm("remainder", a, new int[64]);
        call("remainder", a, new int[64]);
        warm("half", (Object) a);
        call("half", (Object) a);
    }
}

/** The limit is small, but adding the counter's start to one of its parts wraps. */
class LongLimitOfHugePartsDoesNotOverflow extends Case {
    static long sum(long x, long y, int[] stop) {
        long a = Math.max(x, Long.MAX_VALUE - 100), b = Math.max(y, Long.MAX_VALUE - 100), sum = 0;
        for (long i = 5; i != a - b; i++) {
            sum += Math.min(i, 150);
            if (sum > stop[0]) break;
        }
        return sum;
    }

    void run() {
        warm("sum", Long.MAX_VALUE, Long.MAX_VALUE - 90, new int[] {2_000});
        warm("sum", Long.MAX_VALUE, Long.MAX_VALUE - 90, new int[] {100_000});
        call("sum", Long.MAX_VALUE, Long.MAX_VALUE, new int[] {100_000});
    }
}

/** Each check is made before its loop, where sums that wrap could look as if they were in range. */
class HoistedLongChecksDoNotOverflow extends Case {
    static int trips;

    static void scan(long from, long to, long start, long length) {
        for (long i = from; i < to; i++) {
            java.util.Objects.checkIndex(start + 64 * i, length);
            trips++;
        }
    }

    static void align(long from, long to, long start) {
        for (long i = from; i < to; i += 2) {
            if ((start + 4 * i & 7) != 0) throw new IllegalArgumentException();
            trips++;
        }
    }

    void run() {
        warm("scan", 0L, 50L, 8L, 4_000L);
        call("scan", -3L, 60L, 192L, 4_000L);
        // The last index is 64 again.
        call("scan", 1L, (1L << 58) + 2, 0L, 4_000L);
        warm("align", 0L, 50L, 8L);
        call("align", 1L, 50L, -4L);
        call("align", 1L, 50L, 8L);
        show(trips);
    }
}

/** The verifier must still see why each access and division is safe. */
class ProofsSurviveCopyingAndFolding extends Case {
    static final class Box {
        int value;
    }

    static volatile int fence;

    static int lengthOfCopies(int[] a, boolean up, int n, int i) {
        int length = a.length, k = 0, sum = 0;
        int[] b;
        do {
            b = new int[length];
            if (up) sum++;
            else sum--;
        } while (++k < n);
        return b[i] + sum;
    }

    static int difference(int a, int p, int q) {
        Box box = new Box();
        box.value = p + q;
        fence = 1;
        return a / (box.value - q);
    }

    static int rotation(int a, int y) {
        Box box = new Box();
        box.value = 24;
        fence = 1;
        int x = (y & 3) - 5;
        return a / ((x << 8) + ((x >>> box.value) & 255));
    }

    void run() {
        warm("lengthOfCopies", new int[3], true, 20, 1);
        warm("lengthOfCopies", new int[3], false, 20, 1);
        call("lengthOfCopies", new int[3], true, 20, 3);
        warm("difference", 9, 2, 5);
        call("difference", 9, 0, 5);
        warm("rotation", 100_000, 1);
        call("rotation", 100_000, 2);
    }
}
