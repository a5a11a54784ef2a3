package live;

/** Appends nothing to arrays that end where G1's heap does, so that the card after their last one is not mapped. */
public final class Brimful {
    private static final int REGION_BYTES = 4 << 20;
    private static final int HEADER_BYTES = 16;

    private Brimful() {}

    static void append(Object[] from, Object[] to, int count) {
        System.arraycopy(from, 0, to, to.length - count, count);
    }

    public static void main(String[] arguments) {
        Object[][] sources = {{"a"}, new String[] {"b"}};
        for (int i = 0; i < 20_000; i++) {
            append(sources[i & 1], new Object[1], i >> 1 & 1);
        }
        for (int regions = 4; regions < 8; regions++) {
            Object[] full = new Object[(regions * REGION_BYTES - HEADER_BYTES) / 4];
            append(sources[0], full, 0);
            append(sources[1], full, 0);
            System.out.println(full[full.length - 1]);
        }
    }
}
