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

/**
 * Stands in as the VM's top-tier compiler, and passes each request to the process that launched the VM.
 *
 * <p>The agent makes no decisions. It runs interpreted or as C1's code, often under an emulator, and the JDK code
 * that it calls is compiled by the compiler that it serves. So it keeps to arrays and plain loops.
 */
final class Agent implements JVMCICompilerFactory, JVMCICompiler {
    /** Made in advance, since the likely cause is that the heap is full. */
    private final CompilationRequestResult tryLater = HotSpotCompilationRequestResult.failure("agent failed", true);
    private final CompilationRequestResult giveUp = HotSpotCompilationRequestResult.failure("no answer", false);

    private int[] descriptors;
    private Session[] sessions;
    private boolean[] isBusy;
    /** How many channels the launcher has closed. Their sessions stay busy for good. */
    private int retired;

    @Override
    public String getCompilerName() {
        return "seaway";
    }

    @Override
    public JVMCICompiler createCompiler(JVMCIRuntime runtime) {
        ((HotSpotJVMCIRuntime) runtime).excludeFromJVMCICompilation(Agent.class.getModule(), JVMCIRuntime.class.getModule());
        String[] numbers = System.clearProperty("seaway.channels").split(",");
        descriptors = new int[numbers.length];
        for (int i = 0; i < numbers.length; i++) {
            descriptors[i] = Integer.parseInt(numbers[i]);
        }
        sessions = new Session[numbers.length];
        isBusy = new boolean[numbers.length];
        try {
            sessions[0] = new Session(0, descriptors[0]);
            sessions[0].greet();
        } catch (IOException e) {
            throw new IllegalStateException("Seaway's agent cannot reach its launcher", e);
        }
        return this;
    }

    /** An exception that escaped from here would end the VM. */
    @Override
    public CompilationRequestResult compileMethod(CompilationRequest request) {
        int index = -1;
        try {
            // Requests that were queued before the exclusion took effect still arrive.
            Module module = Jvmci.RUNTIME.getMirror(request.getMethod().getDeclaringClass()).getModule();
            if (module == Agent.class.getModule() || module == JVMCIRuntime.class.getModule()) {
                return HotSpotCompilationRequestResult.failure("part of the agent", false);
            }
            index = acquire();
            if (index < 0) {
                return giveUp;
            }
            if (sessions[index] == null) {
                sessions[index] = new Session(index, descriptors[index]);
            }
            return sessions[index].compile((HotSpotCompilationRequest) request);
        } catch (IOException e) {
            retire();
            index = -1;
            return giveUp;
        } catch (Throwable e) {
            return tryLater;
        } finally {
            if (index >= 0) {
                release(index);
            }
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

    private synchronized void retire() {
        retired++;
        notifyAll();
    }

    private synchronized void release(int index) {
        isBusy[index] = false;
        notify();
    }
}
