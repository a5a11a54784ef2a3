package jdk.vm.ci.common;

import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Method;
import jdk.internal.misc.Unsafe;

/**
 * Exports {@code jdk.internal.misc} to the agent's module alone, where a flag would give it to the program too.
 *
 * <p>{@code seaway.Locator} defines this class in JVMCI's module, which may use that package already.
 */
final class Exporter {
    static {
        try {
            Module agent = Class.forName("seaway.Locator", false, null).getModule();
            Method export = Module.class.getDeclaredMethod("implAddExports", String.class, Module.class);
            Unsafe unsafe = Unsafe.getUnsafe();
            unsafe.putBoolean(export, unsafe.objectFieldOffset(AccessibleObject.class, "override"), true);
            export.invoke(Object.class.getModule(), Unsafe.class.getPackageName(), agent);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    private Exporter() {}
}
