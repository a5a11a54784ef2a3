class Vectors {
    int field;

    static void vectorised(int[] a) {
        // given: sve
        // remark: loop vectorised: its trips can run side by side
        // remark: loop given a tail: SVE can mask off the trips that fill no vector
        for (int i = 0; i < a.length; i++) a[i] += 3;
    }

    static void branching(int[] a) {
        // given: without selects
        // given: without thread
        // remark: loop not vectorised: it branches too much
        for (int i = 0; i < a.length; i++) {
            int x = a[i];
            if ((x & 1) != 0) x *= 3;
            if ((x & 2) != 0) x *= 5;
            if ((x & 4) != 0) x *= 7;
            if ((x & 8) != 0) x *= 9;
            if ((x & 16) != 0) x *= 11;
            a[i] = x;
        }
    }

    static void switching(int[] a) {
        // remark: loop not vectorised: it has a switch
        for (int i = 0; i < a.length; i++) {
            a[i] = switch (a[i]) { case 0 -> 5; case 1 -> 9; case 2 -> 4; case 3 -> 8; case 4 -> i; case 5 -> 2; default -> 1; };
        }
    }

    static void dividing(int[] a, int d) {
        // remark: loop not vectorised: it divides integers, or uses objects
        for (int i = 0; i < a.length; i++) a[i] /= d;
    }

    static void shifting(int[] a) {
        // remark: loop not vectorised: it has an operation that vectors lack
        for (int i = 0; i < a.length; i++) a[i] = 1 << a[i];
    }

    static int withoutArrays(int n) {
        int bits = 0;
        // remark: loop not vectorised: it uses no array
        for (int i = 0; i < n; i++) bits ^= i * i;
        return bits;
    }

    void field(int[] a) {
        // given: without sink
        // remark: loop not vectorised: it uses a field that changes
        for (int i = 0; i < a.length; i++) field = a[i];
    }

    static void references(String[] a) {
        // remark: loop not vectorised: it uses an array of references
        for (int i = 0; i < a.length; i++) a[i] = null;
    }

    static void everyOther(int[] a) {
        // remark: loop not vectorised: an index does not follow the counter from one element to the next
        for (int i = 0; i < a.length; i += 2) a[i] = 0;
    }

    static int someLoads(int[] a, int[] b) {
        // remark: loop not vectorised: it may load only on some trips
        for (int i = 0; i < a.length; i++) a[i] = a[i] > 0 && i < b.length ? b[i] : 0;
        return 0;
    }

    static void someStores(int[] a) {
        // remark: loop not vectorised: it stores on only some trips
        for (int i = 0; i < a.length; i++) if (a[i] < 0) a[i] = 0;
    }

    static void someChecks(int[] a, int[] b) {
        // remark: loop not vectorised: only some trips have a check, or a way out
        for (int i = 0; i < a.length; i++) if (a[i] > 0) b[a[i]] = 0;
    }

    static void exitAfterStore(int[] a, int[] b) {
        // remark: loop not vectorised: a way out of it depends on what the trip has stored
        for (int i = 0; i < a.length; i++) {
            a[i] = 1;
            // given: taken 0.999
            if (b[i] == 0) return;
        }
    }

    static int carried(int[] a) {
        int last = 0;
        // remark: loop not vectorised: one trip uses a value of the trip before it
        for (int i = 0; i < a.length; i++) last = a[i] - last * last;
        return last;
    }

    static void carriedInMemory(int[] a) {
        // remark: loop not vectorised: one trip uses what the trip before it stores
        for (int i = 2; i < a.length; i++) a[i] = a[i - 2] + 1;
    }

    static double ordered(double[] a) {
        double sum = 0;
        // remark: loop not vectorised: it carries a value whose order of updates matters
        for (int i = 0; i < a.length; i++) sum += a[i];
        return sum;
    }

    static void overlapping(int[] a, int[] b, int[] c, int[] d, int[] e, int p, int q, int r, int s, int n) {
        // remark: loop not vectorised: too many of its arrays may overlap
        for (int i = 0; i < n; i++) a[i] = b[i + p] = c[i + q] = d[i + r] = e[i + s] = 0;
    }

    static void inThrees(int[] a, int n) {
        // remark: loop not vectorised: its trips do not fill whole vectors
        for (int i = 0; i < n; i += 3) {
            a[i] = 0;
            a[i + 1] = 0;
            a[i + 2] = 0;
        }
    }

    static int mix(int x) {
        return (x * x + 1 ^ x) * x - x >>> 3 | x << 1;
    }

    static int mix8(int x) {
        return mix(mix(mix(mix(mix(mix(mix(mix(x))))))));
    }

    static void large(int[] a) {
        // remark: loop not vectorised: it is too large
        for (int i = 0; i < a.length; i++) a[i] = mix8(mix8(mix8(a[i])));
    }
}
