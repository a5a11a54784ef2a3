package seaway;

import static seaway.Jvmci.UNSAFE;

import jdk.internal.misc.Unsafe;
import jdk.vm.ci.hotspot.HotSpotResolvedJavaMethod;
import jdk.vm.ci.meta.ExceptionHandler;
import jdk.vm.ci.meta.LineNumberTable;
import jdk.vm.ci.meta.Local;
import jdk.vm.ci.meta.LocalVariableTable;
import jdk.vm.ci.meta.ResolvedJavaMethod;
import jdk.vm.ci.meta.ResolvedJavaType;

/** Sends a method's bytecode and its raw profile, both of which the compiler takes apart itself. */
final class Bodies {
    private static final int METHOD_DATA = Jvmci.offset("Method::_method_data");
    private static final int SIZE = Jvmci.offset("MethodData::_size");
    private static final int RECORDS_SIZE = Jvmci.offset("MethodData::_data_size");
    private static final int RECORDS = Jvmci.offset("MethodData::_data[0]");

    private Bodies() {}

    static void describe(Channel channel, Names names) {
        HotSpotResolvedJavaMethod method = names.getMethod();
        boolean wantsCode = channel.getFlag();
        boolean wantsSourceNames = channel.getFlag();
        boolean isRoot = channel.getFlag();
        Output out = channel.answer;
        byte[] code = method.getCode();
        out.put(code != null);
        if (code == null) {
            return;
        }
        if (wantsCode) {
            putCode(out, method, code);
            putLocals(out, wantsSourceNames ? method.getLocalVariableTable() : null);
            putLines(out, wantsSourceNames ? method.getLineNumberTable() : null);
        }
        // The VM's asking for a method is what makes its profile mature.
        long data = profile(method);
        boolean isMature = data != 0 && (isRoot || method.getProfilingInfo().isMature());
        out.put(isMature);
        if (isMature) {
            out.put(UNSAFE.getInt(data + RECORDS_SIZE));
            out.putBytes(null, data + RECORDS, UNSAFE.getInt(data + SIZE) - RECORDS);
        }
    }

    /** The class in a row of a type profile, or null if it has been unloaded since the profile was copied. */
    static ResolvedJavaType profiledClass(ResolvedJavaMethod method, int offset) throws ReflectiveOperationException {
        long data = profile(method);
        Object known = Names.CLASSES.at(UNSAFE.getLong(data + RECORDS + offset));
        // Only the VM can turn the pointer into a class without racing against unloading.
        return (ResolvedJavaType) (known != null ? known : Release.profiledClass(method, data, RECORDS + offset));
    }

    private static long profile(ResolvedJavaMethod method) {
        return UNSAFE.getLongVolatile(null, Jvmci.address(method) + METHOD_DATA);
    }

    private static void putCode(Output out, ResolvedJavaMethod method, byte[] code) {
        out.putBytes(code, Unsafe.ARRAY_BYTE_BASE_OFFSET, code.length);
        out.put(method.getMaxLocals());
        out.put(method.getMaxStackSize());
        ExceptionHandler[] handlers = method.getExceptionHandlers();
        out.put(handlers.length);
        for (ExceptionHandler handler : handlers) {
            out.put(handler.getStartBCI());
            out.put(handler.getEndBCI());
            out.put(handler.getHandlerBCI());
            out.put(handler.catchTypeCPI());
        }
    }

    private static void putLocals(Output out, LocalVariableTable table) {
        Local[] locals = table == null ? new Local[0] : table.getLocals();
        out.put(locals.length);
        for (Local local : locals) {
            out.put(local.getSlot());
            out.put(local.getStartBCI());
            out.put(local.getEndBCI());
            out.put(local.getName());
        }
    }

    private static void putLines(Output out, LineNumberTable table) {
        if (table == null) {
            out.put(0);
            return;
        }
        int[] bcis = table.getBcis();
        int[] lines = table.getLineNumbers();
        out.put(bcis.length);
        for (int i = 0; i < bcis.length; i++) {
            out.put(bcis[i]);
            out.put(lines[i]);
        }
    }
}
