package harness;

import fuzz.Pair;
import java.lang.ref.WeakReference;
import java.lang.reflect.Method;

/** Brings on a collection or a deoptimisation where a program asks for one, while its frames hold references. */
public final class Heap {
    /** More than the young generation holds, so stale references end up pointing at other data. */
    private static final int YOUNG_BYTES = 2 << 20;
    private static final int CHUNK_BYTES = 32 << 10;
    /** Small enough that every collector puts it in the young generation. */
    private static final int BURST_LONGS = 24 << 10;

    /** Filling the young generation does not make such a collector run. */
    private static final boolean IS_CONCURRENT = Boolean.getBoolean("concurrent");
    /** After a cycle the VM patches each method that is entered, and the emulator must translate it again. */
    private static final int CHURNS_PER_CYCLE = 4;

    /** What {@link #fill} leaves free. */
    private static final int SPARE_BYTES = 3 << 20;

    public static Object sink;
    /** What a program keeps until the heap is full. */
    public static Object hoard;
    private static byte[] ballast;
    private static int churns;
    private static int bursts;
    private static int churnsSoFar;
    /** How many visits go by before the first collection or deoptimisation, so that any site can get it. */
    private static int delay;
    private static Method doomed;

    private Heap() {}

    /** Collections are slow, so a program gets only a few. */
    static void arm(int collections, int after) {
        churns = collections;
        bursts = collections == 0 ? 0 : YOUNG_BYTES / 8 / BURST_LONGS + 2;
        delay = after;
        doomed = null;
    }

    static void doom(Method method, int after) {
        arm(0, after);
        doomed = method;
    }

    /** Collects or deoptimises under the caller's call. */
    public static void churn() {
        if (delay-- <= 0) {
            churnNow();
        }
    }

    static void churnNow() {
        if (doomed != null) {
            Tier.invalidate(doomed);
            doomed = null;
        }
        if (churns-- <= 0) {
            return;
        }
        if (IS_CONCURRENT) {
            askForCycleInTurn();
        }
        for (int filled = 0; filled < YOUNG_BYTES; filled += CHUNK_BYTES) {
            sink = new byte[CHUNK_BYTES];
        }
    }

    /** One cycle moves objects under the caller's frame. The next marks and moves while the program goes on. */
    private static void askForCycleInTurn() {
        int turn = churnsSoFar++ % (2 * CHURNS_PER_CYCLE);
        if (turn == 0) {
            System.gc();
        } else if (turn == CHURNS_PER_CYCLE) {
            new Thread(System::gc).start();
        }
    }

    /** Takes most of the heap, so that a program soon runs out. */
    static void fill() {
        // A handler that was the first to name this class would need memory to have it loaded.
        sink = OutOfMemoryError.class;
        System.gc();
        long size = Runtime.getRuntime().freeMemory();
        while (ballast == null) {
            size -= SPARE_BYTES;
            try {
                ballast = new byte[(int) size];
            } catch (OutOfMemoryError tooLarge) {
                // The free space is in pieces, so a smaller array may fit.
            }
        }
    }

    public static void release() {
        ballast = null;
        hoard = null;
    }

    /** A young object, of which the caller knows nothing. */
    public static Object fresh() {
        return new Pair(5, 7);
    }

    /** A reference that the next collection clears. */
    public static WeakReference<Object> weak() {
        return new WeakReference<>(new Object());
    }

    /** The length of a long array for the caller to allocate, so that it collects in its own slow path. */
    public static int burst() {
        return bursts-- > 0 ? BURST_LONGS : 0;
    }
}
