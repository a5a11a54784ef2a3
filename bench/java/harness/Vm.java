package harness;

import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.concurrent.locks.LockSupport;

/**
 * What HotSpot says of itself. This calls the natives behind the management beans, since starting the beans takes
 * seconds under emulation and fills the profiles of streams and collections with their own types.
 */
final class Vm {
    private static final long POLL_NANOSECONDS = 20_000_000;

    private final Object management;
    private final Object commands;
    private final Method compileTime;
    private final Method execute;
    private final Method allocatedBytes;
    private final Method processId;

    Vm() throws ReflectiveOperationException {
        // Their initialisers load the native libraries.
        Class.forName("java.lang.management.ManagementFactory");
        Class.forName("com.sun.management.internal.PlatformMBeanProviderImpl");
        String diagnostics = "com.sun.management.internal.DiagnosticCommandImpl";
        management = call(find("sun.management.ManagementFactoryHelper", "getVMManagement"), null);
        commands = call(find(diagnostics, "getDiagnosticCommandMBean"), null);
        execute = find(diagnostics, "executeDiagnosticCommand", String.class);
        compileTime = find("sun.management.VMManagementImpl", "getTotalCompileTime");
        processId = find("sun.management.VMManagementImpl", "getProcessId");
        allocatedBytes = find("sun.management.ThreadImpl", "getThreadAllocatedMemory0", long.class);
    }

    /** The bytes that this thread has allocated. */
    long allocatedBytes() {
        return (Long) call(allocatedBytes, null, 0L);
    }

    /** It grows with each compilation. */
    long compileTime() {
        return (Long) call(compileTime, management);
    }

    /** Sleeps until no method is queued or being compiled. */
    void awaitCompilers() {
        while (command("Compiler.queue").contains("::")) {
            LockSupport.parkNanos(POLL_NANOSECONDS);
        }
    }

    /** Writes where the compiled methods, the stubs and the native libraries lie. */
    void describeCode(String directory) throws IOException {
        try (FileOutputStream out = new FileOutputStream(directory.concat("/methods"))) {
            out.write(command("Compiler.codelist").getBytes("UTF-8"));
        }
        command("Compiler.perfmap");
        File blobs = new File("/tmp/perf-".concat(call(processId, management).toString()).concat(".map"));
        copy(blobs, directory.concat("/blobs"));
        blobs.delete();
        copy(new File("/proc/self/maps"), directory.concat("/mappings"));
    }

    private String command(String line) {
        return (String) call(execute, commands, line);
    }

    private static void copy(File from, String to) throws IOException {
        try (FileInputStream in = new FileInputStream(from); FileOutputStream out = new FileOutputStream(to)) {
            in.transferTo(out);
        }
    }

    private static Method find(String holder, String name, Class<?>... parameters)
            throws ReflectiveOperationException {
        Method method = Class.forName(holder).getDeclaredMethod(name, parameters);
        method.setAccessible(true);
        return method;
    }

    private static Object call(Method method, Object receiver, Object... arguments) {
        try {
            return method.invoke(receiver, arguments);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }
}
