class Memory {
    static Object shared;
    int value;
    volatile int flag;
    Object next;

    static native void opaque(Object any);

    int loads(Memory other) {
        // remark: load value kept: its value is not known
        int first = value;
        // remark: load value removed: it has been loaded already
        int second = value;
        // remark: load next removed: its value is known, or not needed
        Object unused = next;
        other.value = first + second;
        // remark: load value removed: its value is constant, or has just been stored
        // remark: load flag kept: it is volatile
        return other.value + flag;
    }

    int storedBeforeLoop(int x, int[] items) {
        value = 7;
        next = items;
        for (int i = 0; i < x; i++) items[i] = 0;
        // remark: load value removed: its value is constant
        // remark: load next removed: its value has just been stored
        return value + (next == shared ? 1 : 0);
    }

    void stores(Memory other) {
        // remark: store removed: the value is there already
        value = value;
        // remark: store removed: it is overwritten at once
        next = other;
        next = null;
    }

    int invariant(int n) {
        int sum = 0;
        // remark: load value hoisted: nothing in its loop changes it
        for (int i = 0; i != n; i += n & 3) sum ^= value * i;
        return sum;
    }

    int onTheWayOut(int n) {
        for (int i = 1; ; i *= 3) {
            // remark: load value kept: its value is not known
            int read = value;
            if (i == n) return read;
            value = i;
        }
    }

    int overwritten(int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            // remark: load value kept: it stays in the loop, where the call of Memory::opaque may change `value`
            sum += value;
            opaque(null);
        }
        return sum;
    }

    static int belowTest(Memory other, int n) {
        int sum = 0;
        for (int i = 1; i != n; i *= 3) {
            // given: taken 0.999
            if (i == 9) {
                // remark: load value kept: it must follow a test that stays in the loop, or most trips do not need it
                sum += other.value;
            }
        }
        return sum;
    }

    static int local(int a) {
        // remark: allocation int[] removed: it never escapes
        int[] pair = {a, a + 1};
        synchronized (pair) {
            // remark: lock removed: its object never escapes
            return pair[0] + pair[1];
        }
    }

    static void unused(int n) {
        // remark: allocation java.lang.Object removed: nothing uses it, or it cannot be reached
        if (n > 0 && n < 0) shared = new Object();
    }

    static void rarely(int a) {
        // remark: allocation Memory moved: it escapes only on rarer paths
        Memory memory = new Memory();
        // given: taken 0.99
        if (a == 0) shared = memory;
    }

    static Object escaping(int n, int i) {
        // remark: allocation java.lang.Object kept: it is passed to Memory::opaque, which is not inlined
        opaque(new Object());
        // remark: allocation java.lang.Object kept: it is stored in `shared`
        shared = new Object();
        // remark: allocation int[] kept: its length is not constant
        n = (new int[n])[i];
        // remark: allocation int[] kept: it is too long, or its indices are not all constant
        n = (new int[1000])[n];
        // remark: allocation Memory kept: it is returned
        Memory outer = new Memory();
        // remark: allocation java.lang.Object kept: it is stored in another object that is kept
        outer.next = new Object();
        return outer;
    }

    static int atomic() {
        // remark: allocation java.util.concurrent.atomic.AtomicInteger kept: it is used in a way that needs a real object
        return new java.util.concurrent.atomic.AtomicInteger().incrementAndGet();
    }

    static void thrown() {
        // remark: allocation java.lang.Error kept: it is thrown
        throw new Error();
    }

    final synchronized void inner() {
        value++;
    }

    synchronized void outer() {
        // remark: lock kept: another thread may see its object
        // remark: lock removed: a caller holds it
        inner();
    }
}
