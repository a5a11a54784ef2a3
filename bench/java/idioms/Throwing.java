package idioms;

import harness.Program;

/** Exceptions on paths that are hot. */
public final class Throwing {
    private static Throwable last;

    private Throwing() {}

    public static Program keptNullPointer() {
        String[] names = Data.words(200);
        for (int i = 0; i < names.length; i += 20) {
            names[i] = null;
        }
        return () -> {
            long sum = 0;
            for (String name : names) {
                try {
                    sum += name.length();
                } catch (NullPointerException e) {
                    last = e;
                }
            }
            return sum;
        };
    }

    private static int neighbour(int[] cells, int index) {
        return cells[index];
    }

    public static Program indexAsLimit() {
        int[] cells = Data.ints(100, 50);
        int[] probes = Data.ints(200, 105);
        return () -> {
            long sum = 0;
            for (int probe : probes) {
                try {
                    sum += neighbour(cells, probe);
                } catch (ArrayIndexOutOfBoundsException e) {
                    sum += e.getClass().getName().length();
                    last = e;
                }
            }
            return sum;
        };
    }

    public static Program failedCasts() {
        Object[] values = new Object[200];
        int[] divisors = Data.ints(200, 30);
        for (int i = 0; i < values.length; i++) {
            values[i] = i % 25 == 0 ? "none" : (Object) i;
        }
        return () -> {
            long sum = 0;
            for (int i = 0; i < values.length; i++) {
                try {
                    sum += (Integer) values[i] / divisors[i];
                } catch (ClassCastException | ArithmeticException e) {
                    last = e;
                }
            }
            return sum;
        };
    }

    private static final class Stop extends RuntimeException {
        private static final long serialVersionUID = 1;
        private static final Stop INSTANCE = new Stop();

        Stop() {
            super(null, null, false, false);
        }
    }

    private static int descend(int[] values, int at) {
        if (values[at] == 0) {
            throw Stop.INSTANCE;
        }
        return at % 4 == 3 ? values[at] : values[at] + descend(values, at + 1);
    }

    public static Program controlFlowException() {
        int[] values = Data.ints(400, 40);
        return () -> {
            long sum = 0;
            for (int i = 0; i < values.length; i += 4) {
                try {
                    sum += descend(values, i);
                } catch (Stop stop) {
                    sum--;
                }
            }
            return sum;
        };
    }
}
