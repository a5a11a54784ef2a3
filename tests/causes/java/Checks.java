import java.util.List;

class Checks {
    static int sink;
    static int[] table;

    static native void opaque();

    static int unproved(int[] items, int i, Object any, Object[] all) {
        // remark: null-check kept: `items` may be null
        // remark: range-check kept: the index may be any int and the length of `items` is not known
        // remark: zero-divisor kept: `i` may be zero
        int x = items[i] / i;
        // remark: range-check removed: the tests above it decide it
        items[i] = x;
        // remark: class-cast kept: the class of `any` is not known
        // remark: type-profile assumed: most arrays are of just the class that they are declared with
        all[0] = (String) any;
        // remark: negative-length kept: nothing before it proves it
        table = new int[x];
        // remark: zero-divisor removed: the types of its operands prove it
        return x / 3;
    }

    static void stored(Number[] numbers, Number any) {
        // given: failed type-profile
        // remark: array-store kept: the array's exact class is not known
        numbers[0] = any;
    }

    static int provedLater(int x) {
        int one = 1;
        for (int i = 0; i < x; i++) one = 2 - one;
        // remark: zero-divisor removed: it was proved, or cannot be reached
        return x / one;
    }

    static int bothBounds(int i, int[] items) {
        int length = items.length;
        // given: taken 1
        // remark: untaken-branch removed: one unsigned test does for two
        if (i < 0) return -1;
        // given: taken 1
        if (i >= length) return -2;
        return i;
    }

    static int failed(int[] items) {
        // given: failed null-check
        // remark: null-check branches: it has failed before, so compiled code throws
        return items.length;
    }

    static int failedOften(int[] items) {
        // given: failed null-check
        // given: shared exceptions
        // remark: null-check branches: it has failed before, so compiled code throws a shared exception
        return items.length;
    }

    static int speculated(int x, List<?> list) {
        // given: taken 1
        // remark: untaken-branch pruned: the profile never saw it go the other way
        if (x < 0) return 0;
        // given: receiver java.util.ArrayList
        // remark: type-profile assumed: the profile saw no other class
        return list.size();
    }

    static int untakenCase(int x) {
        // given: taken 0.2 0.2 0.2 0 0.2 0.2 0
        // remark: untaken-branch traps: the profile never saw it go the other way
        switch (x) {
            case 0: return sink;
            case 1: return sink + 1;
            case 2: return sink * 3;
            case 3: return sink / 5;
            case 4: return sink - 7;
            case 5: return sink ^ 9;
            default: return 0;
        }
    }

    static class Uninitialized {
        static int value;
    }

    static int traps(int x) {
        if (x == 1) {
            // given: unresolved
            // remark: unresolved traps: what it refers to is not loaded or linked yet
            opaque();
        }
        if (x == 2) {
            // remark: uninitialized traps: its class is not initialised yet
            return Uninitialized.value;
        }
        int[] none = null;
        // remark: null-check traps: it fails whenever it is reached
        return none.length;
    }

    static int debugged(int[] items) {
        // given: a debugger
        // given: failed null-check
        // remark: interpret traps: this case is left to the interpreter
        return items.length;
    }

    static int entered(String text, int n) {
        int sum = 0;
        // given: osr
        // remark: osr-type kept: the interpreter's locals have no types
        while (n-- != 0) sum += text.length();
        return sum;
    }

    static void inLoops(int[] items, int[][] rows, int n, int d) {
        for (int i = 0; i < n; i++) {
            // remark: null-check hoisted: it is invariant in its loop
            // remark: range-check hoisted: the loop's first and last trips decide it
            sink += items[i];
            // remark: range-check kept: the index may be any int and the length of `items` is not known; its index does not follow the loop's counter
            sink += items[i * i];
            // remark: null-check kept: an element of `rows` may be null; it stays in the loop, where an element of `rows` is loaded on each trip
            // remark: range-check kept: the index may be any int and the length of an element of `rows` is not known; the array changes in the loop
            sink += rows[i][i];
        }
    }

    static void provedByTrips(int[] items) {
        // remark: range-check removed: the loop's first and last trips decide it
        for (int i = items.length - 1; i >= 0; i--) items[i] = i;
    }

    static void failedOutside(int[] items, int n) {
        for (int i = 0; i < n; i++) {
            // given: failed hoisted
            // given: without unroll
            // given: without vectorize
            // remark: range-check kept: the index may be 1..=2147483647 and the length of `items` is not known; it has failed outside its loop before
            items[i] = 0;
        }
    }

    static void fasterLoop(int[] items, int n) {
        for (int i = 0; i < n; i++) {
            // given: failed hoisted
            // remark: range-check partly removed: a faster loop leaves the trips on which it may fail to the original; elsewhere the index may be 1..=2147483647 and the length of `items` is not known; it stays in the loop, where `i` changes
            items[i] = 0;
        }
    }

    static void seldom(int[] items, int[] others, int d) {
        for (int i = 0, n = items.length * 3; i < n; i++) {
            // given: taken 0.9999
            if (sink == i) {
                // remark: range-check kept: the index may be any int and the length of `items` is not known; it runs too seldom in the loop
                // remark: zero-divisor kept: `d` may be zero; it stays in the loop, as most trips do not reach it
                sink = items[i] / d;
                // remark: range-check kept: the index may be any int and the length of `others` is not known; the array's length is read only after a check that stays in the loop
                sink = others[i];
            }
        }
    }

    static void lastTrip() {
        int[] items = table = new int[100];
        // given: without unroll
        // given: without vectorize
        // remark: range-check kept: the index may be 0..=101 and the length is 100; it would fail on the last trip
        for (int i = 0; i <= 100; i++) items[i] = i;
    }

    static void beforeTest(int[] items, int n) {
        // given: without unroll
        for (int i = 0; ; i++) {
            // remark: range-check kept: the index may be 0..=2147483647 and the length of `items` is not known; it does not follow the loop's test of its counter
            // remark: load sink partly removed: its value is known on the usual paths to it; elsewhere its value is not known
            sink += items[i];
            if (i >= n) break;
            sink ^= i;
        }
    }

    static void overflowing(long from, long to, long size) {
        // given: without unroll
        // remark: intrinsic kept: nothing before it proves it; its index may overflow
        for (long i = from >> 23 << 12; i < to; i++) java.util.Objects.checkIndex(i << 12, size);
    }
}
