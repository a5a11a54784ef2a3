package seaway;

/**
 * Lets tests make the agent fail. With {@code -Dseaway.failWith=OutOfMemoryError}, {@code StackOverflowError} or
 * {@code IllegalStateException}, each step throws that the first time it is reached, and says so on standard error.
 */
final class Failures {
    static final int START = 0, CONNECT = 1, REQUEST = 2, DEFINITION = 3, VERDICT = 4;
    /** Add a question's number to these. */
    static final int BEFORE_ANSWER = 100, AFTER_ANSWER = 200;

    private static final String KIND = System.clearProperty("seaway.failWith");
    private static final boolean[] HAS_FAILED = new boolean[300];

    private Failures() {}

    static void at(int step) {
        if (KIND == null || HAS_FAILED[step]) {
            return;
        }
        HAS_FAILED[step] = true;
        String message = "injected failure at step " + step;
        System.err.println(message);
        switch (KIND) {
            case "OutOfMemoryError" -> {
                // A real one, except on the program's own thread, which may start the agent.
                if (Thread.currentThread().isDaemon()) {
                    message += new long[Integer.MAX_VALUE].length;
                }
                throw new OutOfMemoryError(message);
            }
            case "StackOverflowError" -> throw new StackOverflowError(message);
            default -> throw new IllegalStateException(message);
        }
    }
}
