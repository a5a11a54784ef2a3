package seaway;

import java.util.ArrayList;
import java.util.Random;
import jdk.vm.ci.code.InstalledCode;

/** Invalidates installed code at random, which deoptimises its running frames wherever they are. */
final class Stress extends Thread {
    /** Several times what a compilation takes under emulation, so that the compiler keeps up. */
    private static final int LONGEST_PAUSE_MILLIS = 250;

    private record Candidate(InstalledCode code, int compilation) {}

    private static volatile Stress running;

    private final Random random;
    private final ArrayList<Candidate> candidates = new ArrayList<>();
    private final ArrayList<Candidate> unreported = new ArrayList<>();

    private Stress(long seed) {
        // It starts from a compiler thread, and so joins the system's thread group and not the program's.
        super("Seaway stress");
        random = new Random(seed);
        setDaemon(true);
    }

    static void start(long seed) {
        if (running == null) {
            Stress thread = new Stress(seed);
            thread.start();
            running = thread;
        }
    }

    static void offer(InstalledCode code, int compilation) {
        if (running != null) {
            synchronized (running.candidates) {
                running.candidates.add(new Candidate(code, compilation));
            }
        }
    }

    /** Lists the compilations invalidated since the last call, which is always before they are requested anew. */
    static int[] takeVictims() {
        if (running == null) {
            return new int[0];
        }
        synchronized (running.candidates) {
            int[] victims = new int[running.unreported.size()];
            for (int i = 0; i < victims.length; i++) {
                victims[i] = running.unreported.get(i).compilation();
            }
            running.unreported.clear();
            return victims;
        }
    }

    @Override
    public void run() {
        while (true) {
            try {
                sleep(random.nextInt(LONGEST_PAUSE_MILLIS));
                InstalledCode victim = choose();
                if (victim != null) {
                    victim.invalidate();
                }
            } catch (InterruptedException | OutOfMemoryError e) {
                // Either is the program's doing, and costs only this turn.
            }
        }
    }

    private InstalledCode choose() {
        synchronized (candidates) {
            while (!candidates.isEmpty()) {
                Candidate candidate = candidates.remove(random.nextInt(candidates.size()));
                if (candidate.code().isValid()) {
                    unreported.add(candidate);
                    return candidate.code();
                }
            }
            return null;
        }
    }
}
