package harness;

/** Ends the JVM when one program has run for too long, which is much sooner than the limit of a whole launch. */
final class Watchdog extends Thread {
    /** The fuzzer knows this status. */
    private static final int HUNG = 97;
    private static final int PATIENCE_MILLIS = 120_000;

    /** How many programs have ended. */
    static volatile int progress;

    static void watch() {
        Watchdog watchdog = new Watchdog();
        watchdog.setDaemon(true);
        watchdog.start();
    }

    @Override
    public void run() {
        try {
            for (int seen = -1; seen != progress; Thread.sleep(PATIENCE_MILLIS)) {
                seen = progress;
            }
            Runtime.getRuntime().halt(HUNG);
        } catch (InterruptedException impossible) {
            throw new AssertionError(impossible);
        }
    }
}
