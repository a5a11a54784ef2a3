class Loops {
    static int sink;

    static native void opaque();

    static void plain(int[] items) {
        // given: without vectorize
        // remark: loop counted: its counter steps to an invariant limit
        // remark: loop unrolled: it is small and makes many trips
        // remark: poll removed: the loop is short
        for (int i = 0; i < items.length; i++) items[i] = i;
    }

    static void uncounted(int n, int m) {
        // remark: loop not counted: no exit compares a stepped counter with an invariant limit
        for (int i = 1; i < n; i *= 3) sink ^= i;
        // given: failed loop-limit
        // remark: loop not counted: its counter may wrap
        for (int i = 0; i <= m; i++) sink ^= i;
    }

    static void limited(int n) {
        // remark: loop-limit assumed: if the loop runs further than its code allows, it is compiled again
        for (int i = 0; i <= n; i++) sink = sink * 31 + i;
    }

    static int untouched(int n, int[] items) {
        // given: without predicate
        // given: without polls
        // given: without peel
        // remark: loop kept: it has 1 check, 1 load, 1 poll
        while (n > 0) n = items[n];
        return n;
    }

    static int once(int x) {
        boolean again = false;
        // remark: loop removed: it never repeats, or cannot be reached
        do x *= x; while (again);
        return x;
    }

    static void copied(int[] items, boolean flag) {
        // remark: loop straightened: it makes a few trips, and always as many
        for (int i = 0; i < 3; i++) sink = sink * 31 + items[i];
        // remark: loop unswitched: it branches on something invariant
        for (int i = 0; i < items.length; i++) if (flag) items[i] = 0; else sink += i;
        // remark: loop peeled: one of its branches sets the first trip apart
        for (int i = 0; i < items.length; i++) if (i == 0) sink = 1; else items[i] = 1;
    }

    static void calling(int n) {
        // remark: loop not unrolled: it makes a call
        // remark: loop not vectorised: it does more than load, compute and store
        // remark: poll removed: every trip makes a call
        for (int i = 0; i < n; i++) opaque();
    }

    static void rare(int[] items) {
        // given: taken 0.99
        if (sink == 0) {
            // remark: loop not unrolled: it seldom runs
            for (int i = 0; i < items.length; i++) sink = sink * 31 + items[i];
        }
    }

    static void brief(int[] items) {
        // given: taken 0.2
        // remark: loop not unrolled: it makes too few trips
        // remark: loop not vectorised: it makes too few trips
        for (int i = 0; i < items.length; i++) items[i] = 0;
    }

    static long mix(long x) {
        return (x * x + 1 ^ x) * x - x >>> 3 | x << 1;
    }

    static long large(long x, int n) {
        // remark: loop not unrolled: it is too large
        for (int i = 0; i < n; i++) x = mix(mix(mix(mix(mix(mix(mix(mix(mix(mix(x))))))))));
        return x;
    }

    static long stripMined(long x, int n) {
        // given: taken 0.00001
        // remark: loop strip-mined: it is small and makes many trips
        for (int i = 0; i < n; i++) x = mix(mix(mix(mix(x)))) * x + i ^ x;
        return x;
    }
}
