package live;

import java.util.function.IntConsumer;

/** Makes each implicit exception hot, and prints its class, and whether the last one had a stack trace. */
public final class Thrower {
    private static final int[] INTS = new int[4];
    private static final Object[] THINGS = {"text", 1};
    private static final Object[] STRINGS = new String[1];
    private static RuntimeException last;
    private static int sum;

    private Thrower() {}

    public static void main(String[] arguments) {
        repeat(i -> sum += (i % 2 == 0 ? INTS : null).length);
        repeat(i -> sum += INTS[i % 2 * 9]);
        repeat(i -> sum += 7 / (1 - i % 2));
        repeat(i -> sum += ((String) THINGS[i % 2]).length());
        repeat(i -> STRINGS[0] = THINGS[i % 2]);
        System.out.println(sum);
    }

    private static void repeat(IntConsumer action) {
        int failures = 0;
        for (int i = 0; i < 30_000; i++) {
            try {
                action.accept(i < 29_000 && i % 16 != 1 ? 0 : i);
            } catch (RuntimeException thrown) {
                last = thrown;
                failures++;
            }
        }
        boolean isTraced = last.getStackTrace().length > 0;
        System.out.println(last.getClass().getName() + " " + failures + " traced: " + isTraced);
    }
}
