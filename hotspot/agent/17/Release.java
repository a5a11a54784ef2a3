package seaway;

import static seaway.Jvmci.UNSAFE;

import java.lang.reflect.Method;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaField;
import jdk.vm.ci.meta.ResolvedJavaMethod;

/** What the agent does differently in each JDK. This is the class for JDK 17, and it says what the members mean. */
final class Release {
    /** The private fields in which JVMCI's types and methods have the VM's addresses. */
    static final String KLASS_FIELD = "metadataPointer", METHOD_FIELD = "metadataHandle";
    /** The VM's names for a method's flags, and for the one among their low 16 bits that keeps it from being inlined. */
    static final String METHOD_STATUS = "Method::_flags", DONT_INLINE = "Method::_dont_inline";
    /** {@code JavaThread::_in_retryable_allocation}, which is not exported. */
    static final int MAY_FAIL_QUIETLY = Jvmci.offset("JavaThread::_pending_transfer_to_interpreter") + 1;

    private static final long FIELD_FLAGS = Jvmci.privateField("HotSpotResolvedJavaFieldImpl", "modifiers");
    private static final int IS_SET_LATE = Jvmci.CONFIG.getConstant("JVM_ACC_FIELD_INITIALIZED_FINAL_UPDATE", Integer.class);
    private static final Method READ_CLASS = Jvmci.vmMethod("getResolvedJavaType", long.class, boolean.class);

    private Release() {}

    /** The entry in the pool of the field, method or call site that an instruction names. It links nothing. */
    static int member(Pool pool, int operand, int opcode) {
        return pool.entry(pool.jvmci.rawIndexToConstantPoolIndex(operand, opcode));
    }

    /** Whether a method handle, method type or dynamic constant has its value, so that asking runs no Java code. */
    static boolean hasValue(Pool pool, int index) {
        return pool.hasValue(index);
    }

    /** Class files before version 53 may set a final field outside its initialiser. */
    static boolean maybeSetLate(HotSpotResolvedJavaField field) {
        return (UNSAFE.getInt(field, FIELD_FLAGS) & IS_SET_LATE) != 0;
    }

    /** The class at an offset in a method's profile, which lies at {@code data}. */
    static Object profiledClass(ResolvedJavaMethod method, long data, long offset) throws ReflectiveOperationException {
        return READ_CLASS.invoke(Jvmci.RUNTIME.getCompilerToVM(), data + offset, false);
    }

    /** Whether the method with this {@code ConstMethod} mounts or unmounts a virtual thread. */
    static boolean changesCurrentThread(long constMethod) {
        return false;
    }
}
