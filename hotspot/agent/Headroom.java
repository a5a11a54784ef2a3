package seaway;

import static seaway.Jvmci.UNSAFE;

/** Keeps the agent's need for memory from harming the program, whose heap it shares. */
final class Headroom {
    /**
     * The classes with a static initialiser that the agent comes to use. One whose initialiser fails is spoilt for
     * good, for the program too, so they are initialised before the program can fill the heap.
     */
    private static final String[][] CLASSES_BY_PACKAGE = {
        {"seaway.", "Bodies", "Heap", "IdTable", "Installer", "Lifeline", "Names", "Operands", "Pool", "Release",
            "FieldStatus", "SharedFile", "States"},
        {"java.nio.charset.", "StandardCharsets"},
        {"java.util.", "Formatter", "Formatter$Flags", "TimSort"},
        {"jdk.internal.ref.", "Cleaner"},
        {"jdk.internal.reflect.", "AccessorGenerator", "ClassDefiner", "MethodAccessorGenerator", "NativeMethodAccessorImpl"},
        {"jdk.vm.ci.code.", "BytecodeFrame", "CompilationRequest", "RegisterSaveLayout", "StackSlot", "ValueUtil",
            "VirtualObject", "site.DataSectionReference", "site.Infopoint", "site.InfopointReason"},
        {"jdk.vm.ci.hotspot.", "Cleaner", "DirectHotSpotObjectConstantImpl", "HandleCleaner", "HotSpotCompiledCode",
            "HotSpotCompiledCodeStream", "HotSpotCompiledCodeStream$1", "HotSpotCompiledCodeStream$Tag",
            "HotSpotCompressedNullConstant", "HotSpotConstantPool", "HotSpotConstantPool$JvmConstants",
            "HotSpotConstantReflectionProvider$1", "HotSpotMetaspaceConstantImpl", "HotSpotMethodData",
            "HotSpotMethodData$AbstractTypeData", "HotSpotMethodData$MultiBranchData",
            "HotSpotMethodData$UnknownProfileData", "HotSpotMethodData$VirtualCallData",
            "HotSpotMethodData$VirtualCallTypeData", "HotSpotMethodData$VMState", "HotSpotMethodDataAccessor",
            "HotSpotModifiers", "HotSpotNmethod", "HotSpotProfilingInfo", "HotSpotProfilingInfoImpl",
            "HotSpotResolvedJavaMethodImpl", "HotSpotResolvedObjectTypeImpl$FieldInfo", "HotSpotSignature", "UnsafeAccess"},
        {"jdk.vm.ci.meta.", "Assumptions", "Assumptions$AssumptionResult", "Assumptions$ConcreteSubtype",
            "Assumptions$LeafType", "DefaultProfilingInfo", "JavaConstant", "JavaConstant$1", "JavaConstant$2",
            "JavaKind$1", "LineNumberTable", "PrimitiveConstant$1", "TriState", "UnresolvedJavaType", "Value"},
    };

    private static final long JAVA_THREAD = UNSAFE.objectFieldOffset(Thread.class, "eetop");
    private static final boolean PROGRAM_WAITS = !Jvmci.CONFIG.getFlag("BackgroundCompilation", Boolean.class);
    private static final int PROBE_BYTES = 1 << 16;
    private static final long FIRST_PAUSE_MILLIS = 50, LONGEST_PAUSE_MILLIS = 1000;
    /** A failed probe costs the program a full collection, and may take no more than this share of its time. */
    private static final int PAUSE_PER_PROBE = 10;

    private static volatile byte[] probe;

    private Headroom() {}

    static void initializeClasses() {
        for (String[] row : CLASSES_BY_PACKAGE) {
            for (int i = 1; i < row.length; i++) {
                try {
                    Class.forName(row[0].concat(row[i]), true, null);
                } catch (ClassNotFoundException e) {
                    // Updates of the JDK differ in their private classes.
                }
            }
        }
    }

    /**
     * Keeps this compiler thread's failed allocations from setting off {@code -XX:+ExitOnOutOfMemoryError} and its
     * like. An allocation by Seaway's own code, in a JDK method that the agent calls, may undo it.
     */
    static void failQuietly() {
        UNSAFE.putByte(UNSAFE.getLong(Thread.currentThread(), JAVA_THREAD) + Release.MAY_FAIL_QUIETLY, (byte) 1);
    }

    /**
     * Holds the compiler thread until the heap has room. Let go sooner, it would take up the next request, for which
     * the VM allocates before it reaches the agent, and which it drops for good if that fails.
     */
    static void await() throws InterruptedException {
        for (long pause = FIRST_PAUSE_MILLIS; !PROGRAM_WAITS; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
            long start = System.nanoTime();
            try {
                failQuietly();
                probe = new byte[PROBE_BYTES];
                probe = null;
                return;
            } catch (OutOfMemoryError e) {
                Thread.sleep(pause + PAUSE_PER_PROBE * (System.nanoTime() - start) / 1_000_000);
            }
        }
    }
}
