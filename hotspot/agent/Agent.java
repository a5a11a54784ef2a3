package seaway;

import java.io.IOException;
import jdk.vm.ci.code.CompilationRequest;
import jdk.vm.ci.code.CompilationRequestResult;
import jdk.vm.ci.hotspot.HotSpotCompilationRequest;
import jdk.vm.ci.hotspot.HotSpotCompilationRequestResult;
import jdk.vm.ci.hotspot.HotSpotJVMCIRuntime;
import jdk.vm.ci.runtime.JVMCICompiler;
import jdk.vm.ci.runtime.JVMCICompilerFactory;
import jdk.vm.ci.runtime.JVMCIRuntime;
import seaway.Wire.Sent;

/**
 * Stands in as the VM's top-tier compiler, and passes each request to the compiler's process.
 *
 * <p>The agent makes no decisions. It runs interpreted or as C1's code, often under an emulator, and the JDK code
 * that it calls is compiled by the compiler that it serves. So it keeps to arrays and plain loops.
 *
 * <p>Nothing that goes wrong in it may harm the program. Each step can be tried again: it publishes what it has made
 * only once that is whole.
 */
final class Agent implements JVMCICompilerFactory, JVMCICompiler {
    /** Made in advance, since the likely cause is that the heap is full. */
    private final CompilationRequestResult tryLater = HotSpotCompilationRequestResult.failure("agent failed", true);
    private final CompilationRequestResult giveUp = HotSpotCompilationRequestResult.failure("no answer", false);

    private int[] descriptors;
    private Channel[] channels;
    private Session[] sessions;
    private boolean[] isBusy;
    /** How many channels are broken. Their sessions stay busy for good. */
    private int retired;

    @Override
    public String getCompilerName() {
        return "seaway";
    }

    @Override
    public JVMCICompiler createCompiler(JVMCIRuntime runtime) {
        ((HotSpotJVMCIRuntime) runtime).excludeFromJVMCICompilation(Agent.class.getModule(), JVMCIRuntime.class.getModule());
        Inheritance inheritance = Inheritance.claim();
        descriptors = inheritance == null ? new int[0] : inheritance.channels();
        channels = new Channel[descriptors.length];
        sessions = new Session[descriptors.length];
        isBusy = new boolean[descriptors.length];
        if (inheritance == null) {
            System.err.println("seaway: this JVM has Seaway's options but was not started by it, so it goes on with C1. "
                    + "Start it from a home that `seaway home` has made");
            return this;
        }
        if (inheritance.lifeline() >= 0) {
            Lifeline.INSTANCE.connect(inheritance.lifeline());
        }
        // As an option this would pass to children, and mislead one of another JDK.
        if (!inheritance.home().isEmpty()) {
            System.setProperty("java.home", inheritance.home());
        }
        try {
            // On JDK 25 a compiler thread may get here first, while the program's thread waits.
            if (Thread.currentThread().isDaemon()) {
                Headroom.failQuietly();
            }
            session(0).greet();
        } catch (Throwable e) {
            // The program starts all the same, and the first request tries again.
            report(0, e);
        }
        return this;
    }

    /** An exception that escaped from here would end the VM. */
    @Override
    public CompilationRequestResult compileMethod(CompilationRequest request) {
        int index = -1;
        try {
            index = acquire();
            return index < 0 ? giveUp : compile(index, (HotSpotCompilationRequest) request);
        } catch (Throwable e) {
            return index < 0 || report(index, e) ? tryLater : giveUp;
        } finally {
            if (index >= 0) {
                finish(index);
            }
        }
    }

    private CompilationRequestResult compile(int index, HotSpotCompilationRequest request) throws IOException {
        Headroom.failQuietly();
        // Requests that were queued before the exclusion took effect still arrive.
        Module module = Jvmci.RUNTIME.getMirror(request.getMethod().getDeclaringClass()).getModule();
        if (module == Agent.class.getModule() || module == JVMCIRuntime.class.getModule()) {
            return HotSpotCompilationRequestResult.failure("part of the agent", false);
        }
        return session(index).compile(request);
    }

    private Session session(int index) {
        if (sessions[index] == null) {
            Failures.at(Failures.START);
            Headroom.initializeClasses();
            Failures.at(Failures.CONNECT);
            sessions[index] = new Session(index, channel(index));
        }
        return sessions[index];
    }

    private Channel channel(int index) {
        if (channels[index] == null) {
            channels[index] = new Channel(descriptors[index]);
        }
        return channels[index];
    }

    /** Tells the launcher of an error that no question caused. Gives whether it may pass. */
    private boolean report(int index, Throwable error) {
        try {
            Channel channel = channel(index);
            if (channel.isInConversation) {
                return false;
            }
            int kind = channel.explain(error);
            channel.send(kind);
            return kind == Sent.PASSING_ERROR;
        } catch (Throwable e) {
            return true;
        }
    }

    private void finish(int index) {
        Channel channel = channels[index];
        if (channel != null && channel.isInConversation) {
            // The launcher has closed it, or the two sides no longer agree on whose turn it is.
            if (retire()) {
                noteLoss();
            }
            return;
        }
        release(index);
        try {
            if (channel == null || channel.ranOutOfHeap()) {
                Headroom.await();
            }
        } catch (Throwable e) {
            // The next request finds out whether there is room.
        }
    }

    /** Takes the first free session, whose caches are the warmest. Gives -1 if none is left. */
    private synchronized int acquire() throws InterruptedException {
        while (retired < isBusy.length) {
            for (int i = 0; i < isBusy.length; i++) {
                if (!isBusy[i]) {
                    isBusy[i] = true;
                    return i;
                }
            }
            wait();
        }
        return -1;
    }

    /** Gives whether that was the last channel. */
    private synchronized boolean retire() {
        retired++;
        notifyAll();
        return retired == isBusy.length;
    }

    private static void noteLoss() {
        try {
            Lifeline.INSTANCE.noteLoss();
        } catch (Throwable e) {
            // The heap is full, or the program's own stream has failed.
        }
    }

    private synchronized void release(int index) {
        isBusy[index] = false;
        notify();
    }
}
