package harness;

import fuzz.Mailbox;
import fuzz.Pair;
import fuzz.Program;
import java.util.concurrent.locks.LockSupport;

/**
 * A second thread. It takes each step only once the program has taken the one before, so timing decides no result.
 *
 * <p>Waiting for a thread is slow, so the driver allows only a few errands. The rest are done at once, by the caller.
 */
public final class Partner extends Thread {
    private enum Errand { SEND, HOLD, CONTEND, RACE }

    private static final int PAUSE_NANOS = 100_000;
    private static final Thread MAIN = Thread.currentThread();
    private static final Partner THREAD = new Partner();

    /** Null while the partner is idle. Writing it publishes the fields below. */
    private static volatile Errand errand;
    private static Mailbox mailbox;
    private static int number;
    private static Program racer;

    private static boolean mayBegin;

    static {
        THREAD.setDaemon(true);
        THREAD.start();
    }

    /** Gives a mailbox that is filled once it has been asked, or that is full already. */
    public static Mailbox send(int value) {
        Mailbox box = new Mailbox();
        if (!begin(Errand.SEND, box, value)) {
            fill(box, value);
        }
        return box;
    }

    /** Gives a mailbox whose lock the partner holds, and that it fills once the caller is waiting for that lock. */
    public static Mailbox hold(int value) {
        Mailbox box = new Mailbox();
        if (begin(Errand.HOLD, box, value)) {
            while (!box.isAsked) {
                pause();
            }
        }
        return box;
    }

    /** Returns once the partner is waiting for the lock of a mailbox, which the caller holds. */
    public static void contend(Mailbox box) {
        if (begin(Errand.CONTEND, box, 0)) {
            while (THREAD.getState() != State.BLOCKED) {
                pause();
            }
        }
    }

    /** Waits until the partner has done with a mailbox. */
    public static void join(Mailbox box) {
        while (errand != null && mailbox == box) {
            pause();
        }
    }

    static void race(Program program, Mailbox box, int trips) {
        allow(true);
        racer = program;
        begin(Errand.RACE, box, trips);
        program.race(box, trips);
        join(box);
    }

    /** With at most one errand for each call of a program, no errand can wait for another. */
    static void allow(boolean oneErrand) {
        join(mailbox);
        mayBegin = oneErrand;
    }

    private static boolean begin(Errand next, Mailbox box, int value) {
        if (!mayBegin) {
            return false;
        }
        mayBegin = false;
        mailbox = box;
        number = value;
        errand = next;
        LockSupport.unpark(THREAD);
        return true;
    }

    @Override
    public void run() {
        while (true) {
            while (errand == null) {
                LockSupport.park();
            }
            perform(mailbox);
            errand = null;
        }
    }

    private static void perform(Mailbox box) {
        switch (errand) {
            case SEND -> {
                do {
                    pause();
                } while (!box.isAsked);
                Heap.churnNow();
                fill(box, number);
            }
            case HOLD -> {
                synchronized (box) {
                    box.isAsked = true;
                    while (MAIN.getState() != State.BLOCKED) {
                        pause();
                    }
                    Heap.churnNow();
                    fill(box, number);
                }
            }
            case CONTEND -> box.add(1000);
            case RACE -> racer.race(box, number);
        }
    }

    private static void fill(Mailbox box, int value) {
        box.value = value + 1;
        box.item = new Pair(value, 3);
        box.isReady = true;
    }

    private static void pause() {
        LockSupport.parkNanos(PAUSE_NANOS);
    }
}
