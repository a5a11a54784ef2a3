package live;

import java.lang.reflect.Field;
import java.util.Map;
import sun.misc.Unsafe;

/** Follows its own frame pointers as perf does, and prints its process id and then each return address. */
final class Chained {
    private static final Unsafe UNSAFE = IntrinsicAccesses.Raw.unsafe();
    private static final long[] RETURNS = new long[8];
    private static long anchor;

    /** Reads a word through a native method that is too seldom called to get a wrapper, and so leaves x29 in the anchor. */
    static void walk() {
        long frame = Double.doubleToRawLongBits(UNSAFE.getDoubleVolatile(null, anchor));
        for (int i = 0; i < RETURNS.length; i++) {
            // With nothing else on the operand stack, each call has its frames where the first had them.
            long address = Double.doubleToRawLongBits(UNSAFE.getDoubleVolatile(null, frame + 8));
            RETURNS[i] = address;
            frame = Double.doubleToRawLongBits(UNSAFE.getDoubleVolatile(null, frame));
        }
    }

    static void inner() {
        walk();
    }

    static void middle() {
        inner();
    }

    static void outer() {
        middle();
    }

    public static void main(String[] arguments) throws ReflectiveOperationException {
        Field nativeThread = Thread.class.getDeclaredField("eetop");
        anchor = UNSAFE.getLong(Thread.currentThread(), UNSAFE.objectFieldOffset(nativeThread))
                + offset("JavaThread::_anchor") + offset("JavaFrameAnchor::_last_Java_fp");
        Vm.BOX.testSetDontInlineMethod0(Vm.method(Chained.class, "walk"), true);
        for (String name : new String[] {"inner", "middle", "outer"}) {
            Vm.BOX.testSetDontInlineMethod0(Vm.method(Chained.class, name), true);
            Vm.compile(Chained.class, name);
        }
        outer();
        System.out.println(ProcessHandle.current().pid());
        for (long address : RETURNS) {
            System.out.println(address);
        }
    }

    private static long offset(String name) throws ReflectiveOperationException {
        Object runtime = Class.forName("jdk.vm.ci.hotspot.HotSpotJVMCIRuntime").getMethod("runtime").invoke(null);
        Object store = runtime.getClass().getMethod("getConfigStore").invoke(runtime);
        Object field = ((Map<?, ?>) store.getClass().getMethod("getFields").invoke(store)).get(name);
        return field.getClass().getField("offset").getLong(field);
    }
}
