package live;

import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.util.concurrent.locks.LockSupport;
import jdk.test.whitebox.WhiteBox;

/** Tells the VM what to compile and when, so that no case depends on thresholds or on a race with the compiler. */
final class Vm {
    static final WhiteBox BOX = new WhiteBox();
    static final boolean HAS_COMPILER = !System.getProperty("java.vm.info").contains("interpreted");

    private static final int PROFILING_TIER = 3, TOP_TIER = 4, NORMAL_ENTRY = -1;

    private Vm() {}

    static Method method(Class<?> holder, String name) {
        for (Method method : holder.getDeclaredMethods()) {
            if (method.getName().equals(name)) {
                return method;
            }
        }
        throw new AssertionError(name);
    }

    /** Tells the test which code must have been entered by the end. */
    static void expect(Method method, boolean osr) {
        BOX.testSetDontInlineMethod0(method, true);
        System.out.append(osr ? "expects-osr " : "expects ").append(method.getDeclaringClass().getName());
        System.out.append("::").println(method.getName());
    }

    static void compile(Class<?> holder, String name) {
        compile(method(holder, name));
    }

    /** Gives a method Seaway's code, unless it has some. */
    static void compile(Executable method) {
        // Stress may take the code away at once, and a request that was already queued displaces ours.
        for (int attempt = 0; attempt < 4 && !isCompiled(method); attempt++) {
            compileAt(method, TOP_TIER);
        }
    }

    static void profile(Class<?> holder, String name) {
        profile(method(holder, name));
    }

    /** Replaces a method's code with C1's, which gathers a profile. */
    static void profile(Method method) {
        deoptimize(method);
        compileAt(method, PROFILING_TIER);
    }

    static boolean isCompiled(Executable method) {
        return !HAS_COMPILER || BOX.getMethodCompilationLevel0(method, false) == TOP_TIER;
    }

    /** Discards a method's code. Its running frames go on in the interpreter once their callees return. */
    static void deoptimize(Method method) {
        BOX.deoptimizeMethod0(method, false);
        BOX.deoptimizeMethod0(method, true);
    }

    /** Moves every young object. */
    static void collect() {
        BOX.youngGC();
    }

    static long address(Object object) {
        return BOX.getObjectAddress0(object);
    }

    private static void compileAt(Executable method, int tier) {
        if (HAS_COMPILER) {
            BOX.enqueueMethodForCompilation0(method, tier, NORMAL_ENTRY);
            while (BOX.isMethodQueuedForCompilation0(method)) {
                LockSupport.parkNanos(2_000_000);
            }
        }
    }
}
