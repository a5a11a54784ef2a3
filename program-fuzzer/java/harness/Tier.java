package harness;

import java.lang.reflect.Executable;
import jdk.test.whitebox.WhiteBox;

/** Moves methods into and out of the top tier. It does nothing unless -Dcompile=true, so the oracle runs it too. */
public final class Tier {
    public static final int NORMAL_ENTRY = -1;

    private static final WhiteBox VM = Boolean.getBoolean("compile") ? new WhiteBox() : null;
    private static final int PROFILING_TIER = 3;
    private static final int TOP_TIER = 4;
    private static final int DEFAULT_NOTIFY_LOG = 10;

    private Tier() {}

    /** Has the interpreter profile the methods from now on, and look for OSR code at every backward branch. */
    public static void profile(Executable[] methods) {
        if (VM != null) {
            // A method takes that interval from the flag when it gets its profile.
            VM.setIntxVMFlag("Tier0BackedgeNotifyFreqLog", 0);
            for (Executable method : methods) {
                VM.markMethodProfiled(method);
                VM.clearMethodState0(method);
            }
            VM.setIntxVMFlag("Tier0BackedgeNotifyFreqLog", DEFAULT_NOTIFY_LOG);
        }
    }

    /** Returns once the entry has code, or the compiler has refused it. */
    public static void compile(Executable method, int bci) {
        if (VM != null && !VM.isMethodCompiled0(method, bci != NORMAL_ENTRY)) {
            enqueue(method, TOP_TIER, bci);
        }
    }

    public static void compile(Class<?> holder, String name) {
        compile(method(holder, name), NORMAL_ENTRY);
    }

    /** Has C1 compile a method, so that its calls are bound as compiled code binds them. */
    public static void compileBaseline(Class<?> holder, String name) {
        if (VM != null) {
            enqueue(method(holder, name), PROFILING_TIER, NORMAL_ENTRY);
        }
    }

    /** Discards all the code of a method, which deoptimises its frames where they stand. */
    public static void invalidate(Executable method) {
        if (VM != null) {
            VM.deoptimizeMethod0(method, false);
            VM.deoptimizeMethod0(method, true);
        }
    }

    private static void enqueue(Executable method, int tier, int bci) {
        VM.enqueueMethodForCompilation0(method, tier, bci);
        // The VM stops waiting for a compiler that seems slow.
        while (VM.isMethodQueuedForCompilation0(method)) {
            java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
        }
    }

    private static Executable method(Class<?> holder, String name) {
        for (Executable method : holder.getDeclaredMethods()) {
            if (method.getName().equals(name)) {
                return method;
            }
        }
        throw new IllegalArgumentException("no method " + name);
    }
}
