// Objects and locks across deoptimisation and collection.
package cases;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

class DeoptimizationRestoresNestedLocks extends Case {
    static Object[] hoard;
    static boolean fillsHeap;

    static final class Counter {
        int count;

        synchronized int outer(Object real, boolean leave) {
            synchronized (real) {
                return inner(leave) + 1;
            }
        }

        synchronized int inner(boolean leave) {
            if (leave) disturb();
            return count += 5;
        }
    }

    /** Never inlined. */
    static void disturb() {
        deoptimize();
        for (int size = 1 << 18; fillsHeap && size > 0; size >>= 6) {
            try {
                while (true) {
                    Object[] more = new Object[size];
                    more[0] = hoard;
                    hoard = more;
                }
            } catch (OutOfMemoryError full) {
                sink = null;
            }
        }
    }

    static int nested(Object real, boolean leave) {
        Counter counter = new Counter();
        synchronized (counter) {
            return counter.outer(real, leave) + counter.count;
        }
    }

    void run() {
        Object real = new Object();
        warm("nested", real, true);
        call("nested", real, true);
        call("nested", real, false);
        fillsHeap = true;
        try {
            nested(real, true);
        } catch (OutOfMemoryError noRoomForTheCounter) {
            sink = null;
        }
        hoard = null;
        show(Thread.holdsLock(real));
    }
}

class CoarsenedLocksStayBalanced extends Case {
    int count;

    synchronized void add(int x) {
        count += 100 / x;
    }

    synchronized void flip() {
        count = ~count;
    }

    static int loop(CoarsenedLocksStayBalanced it, int from, boolean flag) {
        synchronized (it) {
            for (int i = from; i < 6; i++) {
                it.add(i);
                it.flip();
                if (flag) it.add(7);
            }
        }
        return it.count;
    }

    void run() {
        warm("loop", this, 1, false);
        warm("loop", this, 1, true);
        for (int from : new int[] {1, 6, -2}) {
            call("loop", this, from, false);
            call("loop", this, from, true);
            show(Thread.holdsLock(this));
        }
    }
}

class ReturnAddressSurvivesDeoptimization extends Case {
    void run() {
        interpret("twice");
        call("twice");
    }
}

class HandlerSeesAStaleReturnAddressOverwritten extends Case {
    void run() {
        warm("divide", 2);
        for (int divisor = 0; divisor < 3; divisor++) call("divide", divisor);
    }
}

class CachedBoxesKeepTheirIdentity extends Case {
    static String compare(int x, boolean leave) {
        Integer constant = 42, number = x;
        Long wide = (long) x;
        Character letter = (char) x;
        Boolean truth = x > 0;
        if (!leave) return constant + number + wide + letter > 0 && truth ? "yes" : "no";
        deoptimize();
        return "" + (constant == Integer.valueOf(42)) + (number == Integer.valueOf(x)) + (wide == Long.valueOf(x))
                + (letter == Character.valueOf((char) x)) + (truth == Boolean.valueOf(x > 0));
    }

    void run() {
        warm("compare", 7, false);
        call("compare", 7, true);
        warm("compare", 7, true);
        call("compare", 127, true);
    }
}

/** Its fields are written by bytecode that does not narrow the values. */
class Narrow {
    boolean truth;
    byte small;
    char letter;
    short medium;
}

class RebuiltNarrowFieldIsTruncated extends Case {
    void run() {
        warm("merge", 0, 1, false);
        warm("merge", 1, 1, false);
        for (int way = 0; way < 2; way++) call("merge", way, 0x1_8283, true);
    }
}

/** Runs a method while another thread collects, until the method ends. */
abstract class Collected extends Case {
    static volatile boolean spinning;
    static volatile int collections;
    static volatile Object strong;

    final void callWhileCollecting(String name) throws InterruptedException {
        Thread collector = new Thread() {
            @Override
            public void run() {
                while (!isInterrupted()) {
                    if (spinning) {
                        strong = null;
                        churn();
                        System.gc();
                        collections++;
                    }
                    Thread.yield();
                }
            }
        };
        collector.start();
        call(name);
        collector.interrupt();
        collector.join();
    }
}

class FreshObjectMovesUnderALoopPoll extends Collected {
    static int spin() {
        int[] fresh = new int[8];
        Link link = new Link(3, null);
        int trips = 0, start = collections;
        spinning = true;
        do {
            for (int i = 0; i < fresh.length; i++) fresh[i]++;
            link.value++;
            trips++;
        } while (collections - start < 2);
        spinning = false;
        sink = link;
        sink = fresh;
        return link.value - trips + fresh[7] - trips;
    }

    void run() throws InterruptedException {
        callWhileCollecting("spin");
    }
}

class CardAddressIsRecomputedAfterACall extends Case {
    static int stores(boolean collect) {
        Link holder = new Link(1, null);
        sink = holder;
        holder.next = new Link(2, null);
        // The holder moves to the old generation, and then holds the only reference to a young object.
        if (collect) System.gc();
        holder.next = new Link(3, null);
        if (collect) churn();
        if (collect) churn();
        return holder.next.value;
    }

    void run() {
        warm("stores", false);
        call("stores", true);
    }
}

class WeakReferentIsReloaded extends Collected {
    static WeakReference<Object> weaken() {
        return new WeakReference<>(strong = new Object());
    }

    static boolean spin() {
        WeakReference<Object> weak = weaken();
        spinning = true;
        while (weak.get() != null) {}
        spinning = false;
        return weak.refersTo(null);
    }

    void run() throws InterruptedException {
        callWhileCollecting("spin");
    }
}

class FinalFieldIsWrittenAfterItsObjectEscapes extends Case {
    static final RuntimeException FAILURE = new RuntimeException();
    static volatile int ticks;
    static int seen;

    record Cell(int x) {
        Cell(int x) {
            if ((x & 7) == 0) {
                sink = this;
                this.x = x;
                ticks++;
                seen = this.x;
                throw FAILURE;
            }
            this.x = x;
            seen = x;
        }
    }

    static int make(int x) {
        try {
            new Cell(x);
        } catch (RuntimeException e) {
            return -seen;
        }
        return seen;
    }

    void run() {
        for (int x = 6; x <= 8; x++) warm("make", x);
        for (int x : new int[] {1, 16}) call("make", x);
    }
}

class IntrinsicBehindAHandleKeepsItsType extends Case {
    static final MethodHandle GET_CLASS = getClassHandle();

    static MethodHandle getClassHandle() {
        try {
            return MethodHandles.lookup().unreflect(Object.class.getMethod("getClass"));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    static boolean isString(Object object) throws Throwable {
        return (Class<?>) GET_CLASS.invokeExact(object) == String.class;
    }

    void run() {
        warm("isString", "text");
        warm("isString", 1);
        call("isString", "text");
    }
}

class FenceKeepsAnObjectAcrossAnAllocation extends Case {
    record Holder(Object held) {}

    static boolean isLost(WeakReference<Object> weak, int length) {
        Object object = weak.get();
        if (object == null) return false;
        long[] filler = new long[length];
        boolean isLost = weak.refersTo(null);
        sink = filler;
        Reference.reachabilityFence(object);
        return isLost;
    }

    static boolean isLostInside(WeakReference<Object> weak, int length) {
        Holder holder = new Holder(weak.get());
        boolean wasThere = holder.held != null;
        long[] filler = new long[length];
        boolean isLost = wasThere & weak.refersTo(null);
        sink = filler;
        Reference.reachabilityFence(holder);
        return isLost;
    }

    void run() {
        for (String name : new String[] {"isLost", "isLostInside"}) {
            warm(name, new WeakReference<>(new Object()), 2);
            for (int i = 0; i < 200; i++) callOnce(name, new WeakReference<>(new Object()), 8 << 10);
        }
    }
}

class ClassSaysNothingOfOtherPaths extends Case {
    static class Base {
        int number = 3;
    }

    static class Left extends Base {}

    static class Right extends Base {}

    static final class Holder {
        Base[] bases;
    }

    static final Holder OTHER = new Holder();
    static int total;

    static Base[] pick(Object[] all, int way) {
        return way == 1 ? (Left[]) all : (Right[]) all;
    }

    /** Too large for the parser to inline. */
    static Base[] pickLate(Object[] all, int way) {
        total += way * 3 + (way >> 1) + (way >> 2) + (way >> 3) + (way >> 4) + (way >> 5) + (way >> 6) + (way >> 7);
        return way == 1 ? (Left[]) all : (Right[]) all;
    }

    static int byResult(Object[] all, int way) {
        Object first = all[0];
        if (way == 0) return first instanceof Base ? 1 : 0;
        return pickLate(all, way)[0].number;
    }

    static int byPhi(Object[] all, int way) {
        Object first = all[0];
        if (way == 0) return first instanceof Base ? 1 : 0;
        Base[] bases = pick(all, way);
        int sum = 0;
        for (int i = 0; i < way; i++) {
            sum += bases[0].number;
            if (i == 1000) bases = null;
        }
        return sum;
    }

    static int byField(Object[] all, int way) {
        Object first = all[0];
        if (way == 0) return first instanceof Base ? 1 : 0;
        Holder holder = new Holder();
        holder.bases = pick(all, way);
        OTHER.bases = null;
        return holder.bases[0].number;
    }

    void run() {
        Object[] lefts = new Left[] {new Left()}, rights = new Right[] {new Right()}, strangers = {"text"};
        for (String name : new String[] {"byResult", "byPhi", "byField"}) {
            for (int i = 0; i < 15; i++) {
                interpret(name, lefts, 1);
                interpret(name, rights, 2);
                interpret(name, lefts, 0);
                interpret(name, rights, 0);
                interpret(name, strangers, 0);
            }
            call(name, strangers, 0);
        }
    }
}

class CloneOfTheOnlySubclass extends Case {
    abstract static class Shape implements Cloneable {
        Object copy() throws CloneNotSupportedException {
            return super.clone();
        }
    }

    static class Square extends Shape {
        int side = 3;
    }

    static int copiedSide(Shape shape) throws CloneNotSupportedException {
        return ((Square) shape.copy()).side;
    }

    void run() {
        warm("copiedSide", new Square());
        call("copiedSide", new Square());
    }
}

/** The compiler cannot name the class of the array, which is loaded only while its code runs. */
class ArrayOfAnUnloadedClassHasALength extends Case {
    static final class Late {}

    static Late[] lates;

    static void disturb() {
        lates = new Late[] {null, new Late(), null};
    }

    static int count() {
        disturb();
        int found = 0;
        for (int i = 0; i < lates.length; i++) found += lates[i] == null ? 1 : 10;
        return found;
    }

    void run() {
        call("count");
    }
}
