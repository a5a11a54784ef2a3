package seaway;

import static seaway.Jvmci.UNSAFE;

import java.io.IOException;
import jdk.vm.ci.code.CompilationRequestResult;
import jdk.vm.ci.hotspot.HotSpotCompilationRequest;
import jdk.vm.ci.hotspot.HotSpotCompilationRequestResult;
import seaway.Wire.Question;
import seaway.Wire.Sent;

/** The conversations on one channel. Each opens with a request, and the compiler asks questions until it is done. */
final class Session {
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
            Output out = channel.answer;
            out.size = 0;
            names.beginCompilation();
            names.put(request.getMethod());
            out.put(request.getEntryBCI());
            out.put(has(CAN_HOTSWAP));
            out.put(has(CAN_ACCESS_LOCALS) || has(CAN_POP_FRAME));
            out.put(has(CAN_POST_EXCEPTIONS));
            Stress.reportVictims(out);
            Failures.at(Failures.REQUEST);
            converse(Sent.REQUEST);
            Failures.at(Failures.VERDICT);
            if (channel.getFlag()) {
                return HotSpotCompilationRequestResult.success(channel.get());
            }
            boolean mayRetry = channel.getFlag();
            return HotSpotCompilationRequestResult.failure(channel.getString(), mayRetry);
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
                if (question == Question.DONE) {
                    channel.isInConversation = false;
                    return;
                }
                if (request != null) {
                    Headroom.failQuietly();
                }
                Failures.at(Failures.BEFORE_ANSWER + question);
                answer(question);
                Failures.at(Failures.AFTER_ANSWER + question);
            } catch (IOException e) {
                throw e;
            } catch (Throwable e) {
                kind = channel.explain(e);
            }
            channel.send(kind);
        }
    }

    private void answer(int question) throws ReflectiveOperationException {
        Output out = channel.answer;
        switch (question) {
            case Question.SETTING -> Settings.look(channel);
            case Question.BOOT_CLASS -> names.put(Jvmci.loaded(channel.getString(), Jvmci.OBJECT));
            case Question.MAP_FILE -> out.putLong(SharedFile.map(channel.get(), channel.get()));
            case Question.START_STRESS -> Stress.start(channel.getLong());
            case Question.BODY -> Bodies.describe(channel, names);
            case Question.RESOLVE -> new Operands(channel, names).resolveAll();
            case Question.IS_INITIALIZED -> out.put(names.getType().isInitialized());
            case Question.SELECT_METHOD -> Hierarchy.selectMethod(names);
            case Question.ONLY_IMPLEMENTATION -> Hierarchy.onlyImplementation(names, out);
            case Question.ONLY_SUBTYPE -> Hierarchy.onlySubtype(names, out);
            case Question.NO_FINALIZABLE_SUBCLASS -> out.put(!names.getType().hasFinalizableSubclass().getResult());
            case Question.VTABLE_OFFSET -> Hierarchy.vtableOffset(names, out);
            case Question.INSTALL_STUB -> out.putLong(new Installer(channel, names).installStub());
            case Question.INSTALL_METHOD -> out.putLong(new Installer(channel, names).installMethod(request));
            case Question.VALUE_AT -> Heap.valueAt(channel, names);
            case Question.LINKED_METHOD -> Heap.linkedMethod(names);
            case Question.INSTANCE_FIELDS -> Heap.instanceFields(names, out);
            default -> throw new IllegalArgumentException("unknown question");
        }
    }

    private boolean has(int capability) {
        return UNSAFE.getByte(request.getJvmciEnv() + capability) != 0;
    }

    private static int capability(String name) {
        return Jvmci.offset("JVMCICompileState::_jvmti_can_".concat(name));
    }
}
