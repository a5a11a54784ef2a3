package seaway;

import java.lang.reflect.Method;
import jdk.vm.ci.hotspot.HotSpotConstantPool;
import seaway.Wire.ItemKind;

/** What the agent does differently in JDK 21. The class for JDK 17 says what the members mean. */
final class Release extends LaterRelease {
    /** {@code JavaThread::_in_retryable_allocation}, which is not exported. */
    static final int MAY_FAIL_QUIETLY = Jvmci.offset("JavaThread::_pending_transfer_to_interpreter") + 1;

    private static final Method NAME_AND_TYPE =
            Jvmci.vmMethod("lookupNameAndTypeRefIndexInPool", HotSpotConstantPool.class, int.class, int.class);

    private Release() {}

    static int member(Pool pool, int operand, int opcode) throws ReflectiveOperationException {
        // The public method would run a call site's bootstrap method.
        return opcode == ItemKind.INVOKE_DYNAMIC
                ? (Integer) NAME_AND_TYPE.invoke(Jvmci.RUNTIME.getCompilerToVM(), pool.jvmci, operand, opcode) << 16
                : pool.entry(pool.jvmci.rawIndexToConstantPoolIndex(operand, opcode));
    }

    static boolean hasValue(Pool pool, int index) {
        return pool.hasValue(index);
    }
}
