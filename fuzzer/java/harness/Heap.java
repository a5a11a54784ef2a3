package harness;

import java.lang.reflect.Method;

/** Brings on a collection or a deoptimisation where a program asks for one, while its frames hold references. */
public final class Heap {
    /** More than the young generation holds, so stale references end up pointing at other data. */
    private static final int YOUNG_BYTES = 2 << 20;
    private static final int CHUNK_BYTES = 32 << 10;
    /** Small enough that every collector puts it in the young generation. */
    private static final int BURST_LONGS = 24 << 10;

    public static Object sink;
    private static boolean armed;
    private static int bursts;
    private static Method doomed;

    private Heap() {}

    /** Collections are slow, so only a few calls of a program get one. */
    static void arm(boolean on, Method invalidated) {
        doomed = invalidated;
        armed = on;
        bursts = on ? YOUNG_BYTES / 8 / BURST_LONGS : 0;
    }

    /** Collects or deoptimises under the caller's call. */
    public static void churn() {
        if (doomed != null) {
            Tier.invalidate(doomed);
            doomed = null;
        }
        if (armed) {
            armed = false;
            for (int filled = 0; filled < YOUNG_BYTES; filled += CHUNK_BYTES) {
                sink = new byte[CHUNK_BYTES];
            }
        }
    }

    /** The length of a long array for the caller to allocate, so that it collects in its own slow path. */
    public static int burst() {
        return bursts-- > 0 ? BURST_LONGS : 0;
    }
}
