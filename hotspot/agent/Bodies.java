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

/** Copies a method's bytecode and its raw profile, both of which the compiler takes apart itself. */
final class Bodies {
    private static final int METHOD_DATA = Jvmci.offset("Method::_method_data");
    private static final int SIZE = Jvmci.offset("MethodData::_size");
    private static final int RECORDS_SIZE = Jvmci.offset("MethodData::_data_size");
    private static final int RECORDS = Jvmci.offset("MethodData::_data[0]");
    private static final int COUNTERS = Jvmci.offset("Method::_method_counters");
    private static final int BREAKPOINTS = Jvmci.offset("MethodCounters::_number_of_breakpoints");

    private Bodies() {}

    /** Null if it has no bytecode. */
    static Wire.Body describe(HotSpotResolvedJavaMethod method, boolean wantsOutline, boolean wantsSourceNames, boolean isRoot) {
        byte[] code = method.getCode();
        if (code == null) {
            return null;
        }
        // The VM's asking for a method is what makes its profile mature.
        long data = profile(method);
        boolean isMature = data != 0 && (isRoot || method.getProfilingInfo().isMature());
        return new Wire.Body(wantsOutline ? outline(method, code, wantsSourceNames) : null, isMature ? copyProfile(data) : null);
    }

    /** The class in a row of a type profile, or null if it has been unloaded since the profile was copied. */
    static ResolvedJavaType profiledClass(ResolvedJavaMethod method, int offset) throws ReflectiveOperationException {
        long data = profile(method);
        Object known = Names.CLASSES.at(UNSAFE.getLong(data + RECORDS + offset));
        // Only the VM can turn the pointer into a class without racing against unloading.
        return (ResolvedJavaType) (known != null ? known : Release.profiledClass(method, data, RECORDS + offset));
    }

    /** JVMCI's {@code canBeInlined} would also refuse a method whose own compilation was declined. */
    static boolean hasBreakpoint(ResolvedJavaMethod method) {
        long counters = UNSAFE.getLongVolatile(null, Jvmci.address(method) + COUNTERS);
        return counters != 0 && UNSAFE.getChar(counters + BREAKPOINTS) != 0;
    }

    /** As {@code hasNeverInlineDirective}, without the compile commands. */
    static boolean mustBeCalled(ResolvedJavaMethod method) {
        long address = Jvmci.address(method);
        int flags = UNSAFE.getChar(address + Jvmci.offset(Release.METHOD_STATUS));
        return (flags & Jvmci.CONFIG.getConstant(Release.DONT_INLINE, Integer.class)) != 0
                || !Jvmci.CONFIG.getFlag("Inline", Boolean.class)
                || Release.changesCurrentThread(UNSAFE.getLong(address + Jvmci.offset("Method::_constMethod")));
    }

    private static long profile(ResolvedJavaMethod method) {
        return UNSAFE.getLongVolatile(null, Jvmci.address(method) + METHOD_DATA);
    }

    private static Wire.Profile copyProfile(long data) {
        byte[] records = new byte[UNSAFE.getInt(data + SIZE) - RECORDS];
        UNSAFE.copyMemory(null, data + RECORDS, records, Unsafe.ARRAY_BYTE_BASE_OFFSET, records.length);
        return new Wire.Profile(records, UNSAFE.getInt(data + RECORDS_SIZE));
    }

    private static Wire.Outline outline(ResolvedJavaMethod method, byte[] code, boolean wantsSourceNames) {
        return new Wire.Outline(code, method.getMaxLocals(), method.getMaxStackSize(), handlers(method.getExceptionHandlers()),
                localNames(wantsSourceNames ? method.getLocalVariableTable() : null),
                lines(wantsSourceNames ? method.getLineNumberTable() : null));
    }

    private static Wire.Handler[] handlers(ExceptionHandler[] table) {
        Wire.Handler[] handlers = new Wire.Handler[table.length];
        for (int i = 0; i < handlers.length; i++) {
            ExceptionHandler row = table[i];
            handlers[i] = new Wire.Handler(row.getStartBCI(), row.getEndBCI(), row.getHandlerBCI(), row.catchTypeCPI());
        }
        return handlers;
    }

    private static Wire.LocalName[] localNames(LocalVariableTable table) {
        Local[] locals = table == null ? new Local[0] : table.getLocals();
        Wire.LocalName[] names = new Wire.LocalName[locals.length];
        for (int i = 0; i < names.length; i++) {
            Local local = locals[i];
            names[i] = new Wire.LocalName(local.getSlot(), local.getStartBCI(), local.getEndBCI(), local.getName());
        }
        return names;
    }

    private static Wire.Line[] lines(LineNumberTable table) {
        if (table == null) {
            return new Wire.Line[0];
        }
        int[] bcis = table.getBcis();
        int[] numbers = table.getLineNumbers();
        Wire.Line[] lines = new Wire.Line[bcis.length];
        for (int i = 0; i < lines.length; i++) {
            lines[i] = new Wire.Line(bcis[i], numbers[i]);
        }
        return lines;
    }
}
