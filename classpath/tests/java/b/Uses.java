package b;

import java.lang.invoke.MethodHandle;
import java.util.function.IntSupplier;

/** Each method here makes one kind of reference, as its last. */
public class Uses extends a.Base.Middle {
    interface General { default void act() {} }
    interface Specific extends General { default void act() {} }
    interface Withdrawn extends General { void act(); }
    static class Both implements General, Specific {}
    abstract static class Undecided implements Withdrawn {}
    static final class Last extends Both {}

    static class Other {
        static final long LIMIT = 1L << 40;
        static final long LATER = System.nanoTime();
        private int secret;
        static long called(long a, int b) { return a; }
    }

    void local() {}

    @Override
    protected void widened() {}

    @Override
    @SuppressWarnings("deprecation")
    protected void finalize() {}

    int inheritedField() { return inherited; }
    int nestmateField(Other other) { return other.secret; }
    long staticField() { return Other.LATER; }
    long staticCall() { return Other.called(1, 2); }
    void superCall() { super.twice(); }
    void finalCall() { sealed(); }
    void defaultCall(General general) { general.act(); }
    Object arrayClone(int[] array) { return array.clone(); }
    Object arrays() { return new String[2][]; }
    IntSupplier lambda(int value) { return () -> value; }
    long handle(MethodHandle handle) throws Throwable { return (long) handle.invokeExact("text", 1); }
    Object[] strings() { return new Object[] {"a\n\ud800", "a\n\ud801", "a\n\ud800"}; }
}
