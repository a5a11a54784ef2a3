package jdk.test.whitebox;

import java.lang.reflect.Executable;

/** The calls of HotSpot's white-box interface that the fixtures need. The VM fixes all of these names. */
public final class WhiteBox {
    static {
        registerNatives();
    }

    public WhiteBox() {}

    private static native void registerNatives();

    public native boolean enqueueMethodForCompilation0(Executable method, int tier, int bci);

    public native boolean isMethodQueuedForCompilation0(Executable method);

    public native int getMethodCompilationLevel0(Executable method, boolean isOsr);

    public native int deoptimizeMethod0(Executable method, boolean isOsr);

    public native boolean testSetDontInlineMethod0(Executable method, boolean value);

    public native boolean isIntrinsicAvailable0(Executable method, Executable caller, int tier);

    public native long getObjectAddress0(Object object);

    public native void youngGC();

    public native void fullGC();

    public native boolean supportsConcurrentGCBreakpoints();

    public native void concurrentGCAcquireControl0();

    public native boolean concurrentGCRunTo0(String breakpoint);

    public native void concurrentGCRunToIdle0();

    public native void concurrentGCReleaseControl0();
}
