package seaway;

import java.lang.reflect.Method;
import jdk.vm.ci.hotspot.HotSpotConstantPool;
import seaway.Wire.ItemKind;

/** What the agent does differently in JDK 25. The class for JDK 17 says what the members mean. */
final class Release extends LaterRelease {
    /** {@code JavaThread::_is_in_internal_oome_mark}, which is not exported. */
    static final int MAY_FAIL_QUIETLY = Jvmci.offset("JavaThread::_pending_deoptimization") - 4;

    private static final Method FIELD = Jvmci.vmMethod("decodeFieldIndexToCPIndex", HotSpotConstantPool.class, int.class);
    private static final Method METHOD = Jvmci.vmMethod("decodeMethodIndexToCPIndex", HotSpotConstantPool.class, int.class);
    private static final Method CALL_SITE =
            Jvmci.vmMethod("decodeIndyIndexToCPIndex", HotSpotConstantPool.class, int.class, boolean.class);

    private Release() {}

    static int member(Pool pool, int operand, int opcode) throws ReflectiveOperationException {
        Object vm = Jvmci.RUNTIME.getCompilerToVM();
        Object index = opcode == ItemKind.INVOKE_DYNAMIC
                ? CALL_SITE.invoke(vm, pool.jvmci, operand, false)
                : (opcode < ItemKind.INVOKE_VIRTUAL ? FIELD : METHOD).invoke(vm, pool.jvmci, operand);
        return pool.entry((Integer) index);
    }

    static boolean hasValue(Pool pool, int index) {
        return pool.jvmci.lookupConstant(index, false) != null;
    }
}
