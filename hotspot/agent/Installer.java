package seaway;

import jdk.vm.ci.code.InstalledCode;
import jdk.vm.ci.code.site.Call;
import jdk.vm.ci.code.site.ConstantReference;
import jdk.vm.ci.code.site.DataPatch;
import jdk.vm.ci.code.site.DataSectionReference;
import jdk.vm.ci.code.site.ExceptionHandler;
import jdk.vm.ci.code.site.ImplicitExceptionDispatch;
import jdk.vm.ci.code.site.Infopoint;
import jdk.vm.ci.code.site.InfopointReason;
import jdk.vm.ci.code.site.Mark;
import jdk.vm.ci.code.site.Site;
import jdk.vm.ci.hotspot.HotSpotCompilationRequest;
import jdk.vm.ci.hotspot.HotSpotCompiledCode;
import jdk.vm.ci.hotspot.HotSpotCompiledNmethod;
import jdk.vm.ci.hotspot.HotSpotConstant;
import jdk.vm.ci.hotspot.HotSpotForeignCallTarget;
import jdk.vm.ci.meta.Assumptions.Assumption;
import jdk.vm.ci.meta.Constant;
import jdk.vm.ci.meta.InvokeTarget;
import jdk.vm.ci.meta.ResolvedJavaMethod;
import jdk.vm.ci.meta.VMConstant;
import seaway.Wire.SiteTag;

/** Reads one method or stub, as {@code encoding.rs} writes it, and installs it. The compiler has checked it. */
final class Installer {
    private static final int INSTRUCTION_SIZE = 4, DATA_ALIGNMENT = 8;
    private static final byte[] NO_DATA = {};
    private static final DataPatch[] NO_DATA_PATCHES = {};
    private static final long CODE_START = Jvmci.privateField("HotSpotInstalledCode", "codeStart");

    private static final class Address extends HotSpotForeignCallTarget implements InvokeTarget {
        Address(long address) {
            super(address);
        }
    }

    private final Channel in;
    private final Names names;
    private final String name;
    private final byte[] code;
    private final int frameSize;
    private final States states;
    private final Site[] sites;
    /** The guard word of the entry barrier, if there is one. */
    private byte[] data = NO_DATA;

    Installer(Channel in, Names names) {
        this.in = in;
        this.names = names;
        name = in.getString();
        code = in.getBytes();
        frameSize = in.get();
        states = new States(in, names, frameSize);
        sites = new Site[in.get()];
        for (int i = 0; i < sites.length; i++) {
            sites[i] = readSite();
        }
    }

    /** Gives the stub's permanent address. */
    long installStub() {
        HotSpotCompiledCode stub = new HotSpotCompiledCode(name, code, code.length, sites, null, null, null, NO_DATA,
                DATA_ALIGNMENT, NO_DATA_PATCHES, false, frameSize, null);
        return Jvmci.CODE_CACHE.installCode(null, stub, null, null, false).getStart();
    }

    /** Gives the address of the first instruction. */
    long installMethod(HotSpotCompilationRequest request) {
        int compilation = in.get();
        int rescueSlot = in.get();
        boolean hasRawAccess = in.getFlag();
        ResolvedJavaMethod[] methods = new ResolvedJavaMethod[in.get()];
        for (int i = 0; i < methods.length; i++) {
            methods[i] = names.getMethod();
        }
        Assumption[] assumptions = new Assumption[in.get()];
        for (int i = 0; i < assumptions.length; i++) {
            assumptions[i] = Hierarchy.getAssumption(in, names);
        }
        HotSpotCompiledNmethod compiled = new HotSpotCompiledNmethod(name, code, code.length, sites, assumptions,
                methods, null, data, DATA_ALIGNMENT, NO_DATA_PATCHES, false, frameSize, states.word(rescueSlot),
                request.getMethod(), request.getEntryBCI(), request.getId(), request.getJvmciEnv(), hasRawAccess);
        InstalledCode installed = Jvmci.CODE_CACHE.installCode(request.getMethod(), compiled, null, null, true);
        // getStart() would give zero if the code has trapped already, which is just when the address is needed.
        long start = Jvmci.UNSAFE.getLong(installed, CODE_START);
        Stress.offer(installed, compilation);
        return start;
    }

    private Site readSite() {
        int tag = in.get();
        int offset = in.get();
        return switch (tag) {
            case SiteTag.MARK -> new Mark(offset, in.get());
            case SiteTag.OBJECT -> patch(offset, names.getObject());
            case SiteTag.CLASS -> patch(offset, names.getType().klass());
            case SiteTag.JAVA_CALL -> new Call(names.getMethod(), offset, INSTRUCTION_SIZE, in.getFlag(), states.get());
            case SiteTag.HANDLER -> new ExceptionHandler(offset, in.get());
            case SiteTag.FOREIGN_CALL -> new Call(new Address(in.getLong()), offset, INSTRUCTION_SIZE, true, states.get());
            case SiteTag.POLL -> new Infopoint(offset, states.get(), InfopointReason.SAFEPOINT);
            case SiteTag.NULL_CHECK -> new ImplicitExceptionDispatch(offset, in.get(), states.get());
            case SiteTag.ENTRY_GUARD -> {
                data = new byte[DATA_ALIGNMENT];
                yield guardPatch(offset);
            }
            default -> throw new IllegalArgumentException("unknown site");
        };
    }

    /** Points a load at the start of the data. */
    static DataPatch guardPatch(int offset) {
        DataSectionReference guard = new DataSectionReference();
        guard.setOffset(0);
        return new DataPatch(offset, guard);
    }

    private DataPatch patch(int offset, Constant constant) {
        boolean isNarrow = in.getFlag();
        Constant embedded = isNarrow ? ((HotSpotConstant) constant).compress() : constant;
        return new DataPatch(offset, new ConstantReference((VMConstant) embedded));
    }
}
