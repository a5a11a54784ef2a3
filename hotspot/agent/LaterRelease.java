package seaway;

import static seaway.Jvmci.UNSAFE;

import java.lang.reflect.Method;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaField;
import jdk.vm.ci.meta.ResolvedJavaMethod;

/** What JDK 21 and 25 have in common. The class for JDK 17 says what the members mean. */
abstract class LaterRelease {
    static final String KLASS_FIELD = "klassPointer", METHOD_FIELD = "methodHandle";
    static final String METHOD_STATUS = "Method::_flags._status", DONT_INLINE = "MethodFlags::_misc_dont_inline";

    private static final long METHOD_DATA = Jvmci.privateField("HotSpotResolvedJavaMethodImpl", "methodData");
    private static final Method READ_CLASS = Jvmci.vmMethod("getResolvedJavaType0", Object.class, long.class, boolean.class);
    private static final int METHOD_FLAGS = Jvmci.offset("ConstMethod::_flags._flags");
    private static final int CHANGES_CURRENT_THREAD =
            Jvmci.CONFIG.getConstant("ConstMethodFlags::_misc_changes_current_thread", Integer.class);

    static boolean maybeSetLate(HotSpotResolvedJavaField field) {
        return FieldStatus.maybeSetLate(field);
    }

    static Object profiledClass(ResolvedJavaMethod method, long data, long offset) throws ReflectiveOperationException {
        // This fills in the field.
        method.getProfilingInfo();
        return READ_CLASS.invoke(Jvmci.RUNTIME.getCompilerToVM(), UNSAFE.getReference(method, METHOD_DATA), offset, false);
    }

    static boolean changesCurrentThread(long constMethod) {
        return (UNSAFE.getInt(constMethod + METHOD_FLAGS) & CHANGES_CURRENT_THREAD) != 0;
    }
}
