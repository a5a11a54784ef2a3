package seaway;

import jdk.vm.ci.code.InstalledCode;
import jdk.vm.ci.code.StackSlot;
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

/** Installs one method or stub. The compiler has checked it. */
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

    private final Names names;
    private final String name;
    private final byte[] code;
    private final int frameSize;
    private final States states;
    private final Site[] sites;
    /** The guard word of the entry barrier, if there is one. */
    private byte[] data = NO_DATA;

    Installer(Wire.Code sent, Names names) {
        this.names = names;
        name = sent.name();
        code = sent.bytes();
        frameSize = sent.frameSize();
        states = new States(sent, names);
        sites = new Site[sent.sites().length];
        for (int i = 0; i < sites.length; i++) {
            sites[i] = site(sent.sites()[i]);
        }
    }

    /** Gives the stub's permanent address. */
    long installStub() {
        HotSpotCompiledCode stub = new HotSpotCompiledCode(name, code, code.length, sites, null, null, null, NO_DATA,
                DATA_ALIGNMENT, NO_DATA_PATCHES, false, frameSize, null);
        return Jvmci.CODE_CACHE.installCode(null, stub, null, null, false).getStart();
    }

    /** Gives the address of the first instruction. */
    long installMethod(Wire.MethodDetails details, HotSpotCompilationRequest request) {
        StackSlot rescueSlot = states.word(details.rescueSlot());
        ResolvedJavaMethod[] methods = new ResolvedJavaMethod[details.methods().length];
        for (int i = 0; i < methods.length; i++) {
            methods[i] = names.method(details.methods()[i]);
        }
        Assumption[] assumptions = new Assumption[details.assumptions().length];
        for (int i = 0; i < assumptions.length; i++) {
            assumptions[i] = Hierarchy.assumption(details.assumptions()[i], names);
        }
        HotSpotCompiledNmethod compiled = new HotSpotCompiledNmethod(name, code, code.length, sites, assumptions,
                methods, null, data, DATA_ALIGNMENT, NO_DATA_PATCHES, false, frameSize, rescueSlot,
                request.getMethod(), request.getEntryBCI(), request.getId(), request.getJvmciEnv(), details.hasRawAccess());
        InstalledCode installed = Jvmci.CODE_CACHE.installCode(request.getMethod(), compiled, null, null, true);
        // getStart() would give zero if the code has trapped already, which is just when the address is needed.
        long start = Jvmci.UNSAFE.getLong(installed, CODE_START);
        Stress.offer(installed, details.compilation());
        return start;
    }

    private Site site(Wire.Site site) {
        if (site instanceof Wire.Site.ForeignCall it) {
            return new Call(new Address(it.address()), it.offset(), INSTRUCTION_SIZE, true, states.get(it.state()));
        } else if (site instanceof Wire.Site.Mark it) {
            return new Mark(it.offset(), it.id());
        } else if (site instanceof Wire.Site.Object it) {
            return patch(it.offset(), names.object(it.handle()), it.isNarrow());
        } else if (site instanceof Wire.Site.Class it) {
            return patch(it.offset(), names.type(it.klass()).klass(), it.isNarrow());
        } else if (site instanceof Wire.Site.JavaCall it) {
            return new Call(names.method(it.callee()), it.offset(), INSTRUCTION_SIZE, it.isDirect(), states.get(it.state()));
        } else if (site instanceof Wire.Site.Handler it) {
            return new ExceptionHandler(it.offset(), it.target());
        } else if (site instanceof Wire.Site.Poll it) {
            return new Infopoint(it.offset(), states.get(it.state()), InfopointReason.SAFEPOINT);
        } else if (site instanceof Wire.Site.Origin it) {
            return new Infopoint(it.offset(), states.get(it.state()), InfopointReason.BYTECODE_POSITION);
        } else if (site instanceof Wire.Site.NullCheck it) {
            return new ImplicitExceptionDispatch(it.offset(), it.resume(), states.get(it.state()));
        }
        data = new byte[DATA_ALIGNMENT];
        return guardPatch(((Wire.Site.EntryGuard) site).offset());
    }

    /** Points a load at the start of the data. */
    static DataPatch guardPatch(int offset) {
        DataSectionReference guard = new DataSectionReference();
        guard.setOffset(0);
        return new DataPatch(offset, guard);
    }

    private static DataPatch patch(int offset, Constant constant, boolean isNarrow) {
        Constant embedded = isNarrow ? ((HotSpotConstant) constant).compress() : constant;
        return new DataPatch(offset, new ConstantReference((VMConstant) embedded));
    }
}
