// Loads and divisions that are right only in some places. These run with every placement.
package cases;

class Link {
    Link next;
    int value;
    int other;

    Link(int value, Link next) {
        this.value = value;
        this.next = next;
    }
}

class DivisionStaysBelowItsZeroTest extends Case {
    static int guarded(int n, int d, boolean flag) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            if (flag) sum += n / d;
        }
        return sum;
    }

    static int split(int[] a, int d, boolean flag) {
        int sum = 0;
        for (int i = 5; i > -2; i--) {
            int divisor = flag ? d : i | 1;
            sum += a[3] + 1000 / divisor;
            if (i > 0) sum += 1000 % i;
        }
        return sum;
    }

    void run() {
        int[] a = {1, 2, 3, 4};
        for (boolean flag : new boolean[] {false, true}) {
            warm("guarded", 4, 3, flag);
            warm("split", a, 3, flag);
        }
        for (boolean flag : new boolean[] {false, true}) {
            for (int d : new int[] {3, 0, -1}) {
                call("guarded", 4, d, flag);
                call("split", a, d, flag);
            }
        }
    }
}

class LoadStaysBelowItsRangeCheck extends Case {
    static int read(int[] a, int i, int j, boolean left, boolean unrelated) {
        int sum = 0, k;
        if (unrelated) sum++;
        if (left) {
            sum += a[k = i];
        } else {
            sum += a[k = j];
        }
        if (unrelated) sum += a[k];
        return sum + a[k + 1];
    }

    void run() {
        int[] a = {1, 2, 3, 4};
        for (int ways = 0; ways < 4; ways++) warm("read", a, 1, 2, ways < 2, ways % 2 == 0);
        // A load at such an index would leave the heap, and crash.
        for (int ways = 0; ways < 4; ways++) {
            call("read", a, 1, MAX - 8, ways < 2, ways % 2 == 0);
            call("read", a, MIN + 8, 3, ways < 2, ways % 2 == 0);
        }
    }
}

class LoadStaysBelowItsNullCheck extends Case {
    static int read(Link link, int[] a, int i) {
        int sum = a[i];
        if (link == null) sum++;
        sum += a[i];
        if (link != null) sum += link.value;
        return sum;
    }

    void run() {
        int[] a = {1, 2};
        warm("read", new Link(5, null), a, 1);
        warm("read", null, a, 1);
        for (int i = 1; i < 3; i++) {
            call("read", null, a, i);
            call("read", new Link(5, null), a, i);
        }
    }
}

class LoadPrecedesAConditionalStoreInItsTrip extends Case {
    static int unlink(int mask) {
        Link head = null;
        for (int i = 0; i < 6; i++) head = new Link(i, head);
        opaque();
        int seen = 0;
        for (Link link = head, next; link != null; link = next) {
            next = link.next;
            if ((mask >> link.value & 1) != 0) link.next = null;
            seen = seen * 7 + link.value;
        }
        return seen;
    }

    void run() {
        warm("unlink", 0b010101);
        for (int mask : new int[] {0, 0b100000, 0b111111, 0b001100}) call("unlink", mask);
    }
}

class LoadPrecedesWritesBeyondMerges extends Case {
    static volatile int release;

    static int late(Link a, Link b, int ways) {
        int early = a.value;
        for (int i = 0; i < 2; i++) {
            if ((ways & 1) != 0) b.other++;
            if ((ways & 2) != 0) release = i;
            if ((ways & 4) != 0) b.value += 3;
        }
        return ways < 8 ? early * 1000 + a.value : 0;
    }

    void run() {
        Link link = new Link(1, null);
        for (int ways : new int[] {0, 7, 8, 15}) warm("late", link, link, ways);
        for (int ways = 0; ways < 9; ways++) call("late", link, link, ways);
    }
}

class CopyHoldsTheValueAtItsTime extends Case {
    static int copied(int[] source, int i) {
        int[] copy = new int[4];
        System.arraycopy(source, 0, copy, 0, 4);
        int[] clone = source.clone();
        int seen = copy[1];
        source[1]++;
        source[i] += 10;
        return (seen * 1000 + copy[i]) * 1000 + clone[1];
    }

    void run() {
        warm("copied", new int[] {1, 2, 3, 4}, 2);
        for (int i = 0; i < 5; i++) call("copied", new int[] {1, 2, 3, 4}, i);
    }
}

class InitialisingStoreFollowsEarlierLoads extends Case {
    static int swap(int x) {
        Link link = new Link(x, null);
        int value = link.value, other = link.other;
        link.value = other;
        link.other = value;
        sink = link;
        return link.value * 100 + link.other;
    }

    static int fresh(int i) {
        int[] a = new int[3];
        int before = a[i];
        a[0] = 4;
        a[1] = 5;
        sink = a;
        return before * 100 + a[i];
    }

    void run() {
        warm("swap", 7);
        warm("fresh", 2);
        call("swap", 9);
        for (int i = 0; i < 4; i++) call("fresh", i);
    }
}

class LastStoreAfterALoopWins extends Case {
    static long total;

    static void accumulate(int n) {
        for (int i = 0; i < n; i++) total += i;
        total = 42;
    }

    void run() {
        warm("accumulate", 50);
        for (int n : new int[] {0, 1, 7, 5000}) {
            total = -1;
            call("accumulate", n);
            show(total);
        }
        enterLoop("accumulate", 0, 5000);
        show(total);
    }
}

class ClassLoadStaysBelowItsNullCheck extends Case {
    static class Base {
        int first;
    }

    static class Derived extends Base {
        int second;
    }

    static int last;

    static int sum(Base base, int[] all) {
        int sum = base.first;
        for (int i = 0; i < all.length; i++) {
            if (all[i] > 0) {
                last = i;
                sum += ((Derived) base).second;
            }
        }
        return sum;
    }

    void run() {
        int[] rarelyPositive = {0, 0, 0};
        warm("sum", new Base(), rarelyPositive);
        interpret("sum", new Derived(), new int[] {1});
        call("sum", null, rarelyPositive);
    }
}

class RowsMadeInALoopAreSeen extends Case {
    static int lengths(int length, int row) {
        int[][] grid = new int[2][1];
        int sum = 0;
        for (int i = 0; i < 2; i++) {
            sum += grid[row].length;
            grid = new int[2][length];
        }
        return sum + grid[row].length;
    }

    void run() {
        warm("lengths", 3, 0);
        call("lengths", 3, 1);
    }
}

class FieldLoadStaysBelowForgottenCasts extends Case {
    static class Base {
        int[] data = {1, 2, 3};
    }

    static class Left extends Base implements Cloneable {}

    static class Right extends Base {}

    /** As a reference, its field would point far outside the heap. */
    static final class Stranger {
        int number = 0x7ffffff0;
    }

    static Cloneable last;

    static int throughArrays(Object[] objects, int[] ways) {
        if (objects == null) return 0;
        int sum = 0;
        for (int way : ways) {
            if (way == 0) continue;
            Base[] bases = way == 1 ? (Left[]) objects : (Right[]) objects;
            sum += bases[0].data.length;
        }
        return sum;
    }

    static int throughAnInterface(Object object, int[] ways) {
        if (object == null) return 0;
        int sum = 0;
        for (int way : ways) {
            if (way == 0) continue;
            Base base = null;
            if (way == 1) last = (Cloneable) (base = (Base) object);
            else base = (Base) object;
            sum += base.data.length;
        }
        return sum;
    }

    static int throughAStore(Object[] objects, Object stored, int[] ways) {
        objects[0] = stored;
        int sum = 0;
        for (int way : ways) {
            if (way != 0) sum += ((Base[]) objects)[0].data.length;
        }
        return sum;
    }

    void run() {
        int[] first = {0, 1, 1, 1, 1, 1}, second = {0, 2, 2, 2, 2, 2}, none = new int[6];
        warm("throughArrays", new Left[] {new Left()}, first);
        warm("throughArrays", new Right[] {new Right()}, second);
        call("throughArrays", new Stranger[] {new Stranger()}, none);
        warm("throughAnInterface", new Left(), first);
        warm("throughAnInterface", new Right(), second);
        warm("throughAnInterface", new Base(), second);
        call("throughAnInterface", new Stranger(), none);
        warm("throughAStore", new Base[1], new Base(), first);
        warm("throughAStore", new Left[1], new Left(), first);
        warm("throughAStore", new Stranger[1], new Stranger(), none);
        call("throughAStore", new Stranger[1], new Stranger(), none);
    }
}

class LoadByARemainderStaysBelowTheZeroTest extends Case {
    static int bucket(int[] table, int hash) {
        return table[(hash >>> 1) % table.length];
    }

    void run() {
        warm("bucket", new int[] {1, 2, 3}, 120);
        call("bucket", new int[] {4, 5, 6}, -1);
        call("bucket", new int[0], MAX);
    }
}
