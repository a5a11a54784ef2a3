package live;

/** The same work goes to an empty method that the VM is told is a blackhole, and to one that is not. */
final class Blackholes {
    static void consume(long bits, double root, boolean test, Object object) {}

    static void ignore(long bits, double root, boolean test, Object object) {}

    static final class Work {
        static Object repeat() {
            return consumed(100) + ignored(100);
        }

        @Compiled
        static int consumed(int count) {
            for (int i = 0; i < count; i++) {
                consume(Long.reverse(i), Math.sqrt(i), i < 7, new Work());
                consume(1, 0, true, null);
            }
            return count;
        }

        @Compiled
        static int ignored(int count) {
            for (int i = 0; i < count; i++) {
                ignore(Long.reverse(i), Math.sqrt(i), i < 7, new Work());
            }
            return count;
        }
    }
}
