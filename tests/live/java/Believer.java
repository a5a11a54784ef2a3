package live;

import java.util.function.IntBinaryOperator;

/** Hot methods about which the compiler believes things that a test can make false. It runs the one that is named. */
public class Believer {
    static final int[] TABLE = new int[8];
    static final Object[] OBJECTS = {"text", TABLE};

    static int range(int x, int y) {
        return x >>> 28;
    }

    static int index(int x, int y) {
        return TABLE[(x & 7) | (y & 7)];
    }

    static int removedTest(int x, int y) {
        return x > 10 ? (x > 5 ? x : y) : 0;
    }

    static int classOf(int x, int y) {
        Object object = OBJECTS[x & 1];
        return object instanceof String text ? text.length() : 0;
    }

    static int component(int x, int y) {
        return OBJECTS[x & 1].getClass().getComponentType() == null ? 1 : 2;
    }

    public static void main(String[] arguments) {
        IntBinaryOperator[] all = {
            Believer::range, Believer::index, Believer::removedTest, Believer::classOf, Believer::component
        };
        IntBinaryOperator chosen = all[Integer.parseInt(arguments[0])];
        int sum = 0;
        for (int i = 0; i < 30_000; i++) {
            sum += chosen.applyAsInt(i % 3 == 0 ? -7 : i, i);
        }
        System.out.println(sum);
    }
}
