package seaway;

import static seaway.Jvmci.UNSAFE;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import jdk.vm.ci.code.CompilationRequestResult;
import jdk.vm.ci.hotspot.HotSpotCompilationRequest;
import jdk.vm.ci.hotspot.HotSpotCompilationRequestResult;
import jdk.vm.ci.hotspot.VMIntrinsicMethod;
import seaway.Wire.Sent;
import seaway.Wire.Verdict;

/** The conversations on one channel. Each opens with a request, and the compiler asks questions until it is done. */
final class Session implements Wire.Answers {
    private static final int CAN_HOTSWAP = capability("hotswap_or_post_breakpoint");
    private static final int CAN_ACCESS_LOCALS = capability("access_local_variables");
    private static final int CAN_POP_FRAME = capability("pop_frame");
    private static final int CAN_POST_EXCEPTIONS = capability("post_on_exceptions");

    private final Channel channel;
    private final Names names;
    private HotSpotCompilationRequest request;

    Session(int index, Channel channel) {
        this.channel = channel;
        names = new Names(channel, index);
    }

    /** Lets the compiler inspect the VM before the program starts. */
    void greet() throws IOException {
        converse(Sent.GREETING);
    }

    CompilationRequestResult compile(HotSpotCompilationRequest newRequest) throws IOException {
        request = newRequest;
        try {
            channel.answer.size = 0;
            names.beginCompilation();
            new Wire.Request(names.id(request.getMethod()), request.getEntryBCI(), request.getId(), has(CAN_HOTSWAP),
                    has(CAN_ACCESS_LOCALS) || has(CAN_POP_FRAME), has(CAN_POST_EXCEPTIONS), Stress.takeVictims(),
                    Settings.isSampled()).write(channel.answer);
            Failures.at(Failures.REQUEST);
            converse(Sent.REQUEST);
            Failures.at(Failures.VERDICT);
            Verdict verdict = Wire.readVerdict(channel);
            return verdict instanceof Verdict.Failed failed
                    ? HotSpotCompilationRequestResult.failure(failed.reason(), failed.mayRetry())
                    : HotSpotCompilationRequestResult.success(((Verdict.Installed) verdict).bytecodes());
        } finally {
            request = null;
            names.endCompilation();
        }
    }

    private void converse(int opening) throws IOException {
        channel.isInConversation = true;
        channel.send(opening);
        while (true) {
            int kind = Sent.ANSWER;
            try {
                channel.receive();
                int question = channel.get();
                if (question == Wire.DONE) {
                    channel.isInConversation = false;
                    return;
                }
                if (request != null) {
                    Headroom.failQuietly();
                }
                Failures.at(Failures.BEFORE_ANSWER + question);
                Wire.answer(question, channel, channel.answer, this);
                Failures.at(Failures.AFTER_ANSWER + question);
            } catch (IOException e) {
                throw e;
            } catch (Throwable e) {
                kind = channel.explain(e);
            }
            channel.send(kind);
        }
    }

    @Override
    public Wire.Setting findSetting(int source, String name) {
        return Settings.find(source, name);
    }

    @Override
    public int bootClass(String descriptor) {
        return names.id(Jvmci.loaded(descriptor, Jvmci.OBJECT));
    }

    @Override
    public long mapFile(int descriptor, int size) throws ReflectiveOperationException {
        return SharedFile.map(descriptor, size);
    }

    @Override
    public void startStress(long seed) {
        Stress.start(seed);
    }

    @Override
    public Wire.Body fetchBody(int method, boolean wantsOutline, boolean wantsSourceNames, boolean isRoot) {
        return Bodies.describe(names.method(method), wantsOutline, wantsSourceNames, isRoot);
    }

    @Override
    public Wire.Link[] resolve(int method, Wire.Item[] items) throws ReflectiveOperationException {
        return new Operands(names, names.method(method)).resolve(items);
    }

    @Override
    public boolean isInitialized(int klass) {
        return names.type(klass).isInitialized();
    }

    @Override
    public int selectMethod(int receiver, int callee, int caller) {
        return names.id(Hierarchy.selectMethod(names.type(receiver), names.method(callee), names.type(caller)));
    }

    @Override
    public Wire.Conclusion onlyImplementation(int receiver, int callee) {
        return Hierarchy.onlyImplementation(names.type(receiver), names.method(callee), names);
    }

    @Override
    public Wire.Conclusion onlySubtype(int klass) {
        return Hierarchy.onlySubtype(names.type(klass), names);
    }

    @Override
    public boolean hasNoFinalizableSubclass(int klass) {
        return !names.type(klass).hasFinalizableSubclass().getResult();
    }

    /** The VM matches its compile commands against a method as it shows it to JVMCI, and gives it an intrinsic's id. */
    @Override
    public boolean isBlackhole(int method) {
        int id = UNSAFE.getChar(Jvmci.address(names.method(method)) + Jvmci.offset("Method::_intrinsic_id"));
        for (VMIntrinsicMethod intrinsic : Jvmci.RUNTIME.getConfigStore().getIntrinsics()) {
            if (intrinsic.id == id) {
                return intrinsic.name.equals("<blackhole>");
            }
        }
        return false;
    }

    @Override
    public int vtableOffset(int receiver, int callee) {
        return Hierarchy.vtableOffset(names.type(receiver), names.method(callee));
    }

    @Override
    public long installStub(Wire.Code code) {
        return new Installer(code, names).installStub();
    }

    @Override
    public long installMethod(Wire.Code code, Wire.MethodDetails details) {
        return new Installer(code, names).installMethod(details, request);
    }

    @Override
    public Wire.Literal valueAt(int handle, int offset, int kind) {
        return names.literal(Heap.valueAt(names.object(handle), offset, kind));
    }

    @Override
    public int linkedMethod(int handle) {
        return names.id(Heap.linkedMethod(names.object(handle)));
    }

    @Override
    public Wire.Field[] instanceFields(int klass) {
        return Heap.instanceFields(names.type(klass), names);
    }

    @Override
    public Wire.Literal sharedException(String name) throws ReflectiveOperationException {
        return names.literal(Heap.sharedException(name));
    }

    @Override
    public Wire.Process describeProcess() {
        return Settings.process();
    }

    @Override
    public boolean hasBreakpoint(int method) {
        return Bodies.hasBreakpoint(names.method(method));
    }

    @Override
    public boolean mustBeCalled(int method) {
        return Bodies.mustBeCalled(names.method(method));
    }

    @Override
    public long methodAddress(int method) {
        return Jvmci.address(names.method(method));
    }

    @Override
    public void print(byte[] text, boolean isWarning) {
        if (!isWarning) {
            Jvmci.RUNTIME.writeDebugOutput(text, 0, text.length, true, true);
            return;
        }
        try {
            // The program may have replaced System.err, or hold its lock while it waits for this compilation.
            new FileOutputStream(FileDescriptor.err).write(text);
        } catch (IOException e) {
            // It has closed its standard error.
        }
    }

    private boolean has(int capability) {
        return UNSAFE.getByte(request.getJvmciEnv() + capability) != 0;
    }

    private static int capability(String name) {
        return Jvmci.offset("JVMCICompileState::_jvmti_can_".concat(name));
    }
}
