package jdk.test.whitebox;

import java.lang.reflect.Executable;

/** The few calls of HotSpot's white-box interface that the driver needs. The VM fixes all of these names. */
public final class WhiteBox {
    static {
        registerNatives();
    }

    public WhiteBox() {}

    private static native void registerNatives();

    public native boolean enqueueMethodForCompilation0(Executable method, int tier, int bci);

    public native boolean isMethodQueuedForCompilation0(Executable method);

    public native void markMethodProfiled(Executable method);

    public native void clearMethodState0(Executable method);

    public native void makeMethodNotCompilable0(Executable method, int tier, boolean isOsr);

    public native void setIntxVMFlag(String name, long value);
}
