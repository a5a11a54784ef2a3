package seaway.run;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.invoke.MethodType;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import jdk.test.whitebox.WhiteBox;

/**
 * Calls a static method twice, and reports on the second call.
 *
 * <p>Its first argument is a directory. The file {@code call} there holds the class, name, descriptor and arguments,
 * divided by NULs. The file {@code result} gets a line that says {@code result}, {@code usage} or {@code error}, and
 * then the text. If there is a second argument, the entry at that bci is compiled between the calls; -1 is the
 * normal entry.
 */
public final class Driver {
    private static final int TOP_TIER = 4;
    private static final int NORMAL_ENTRY = -1;
    private static final int DEFAULT_NOTIFY_LOG = 10;

    private final Method method;
    private final String[] texts;

    private Driver(String[] call) throws ReflectiveOperationException {
        ClassLoader loader = ClassLoader.getSystemClassLoader();
        MethodType type = MethodType.fromMethodDescriptorString(call[2], loader);
        method = Class.forName(call[0], true, loader).getDeclaredMethod(call[1], type.parameterArray());
        method.setAccessible(true);
        texts = Arrays.copyOfRange(call, 3, call.length);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Path directory = Path.of(arguments[0]);
        String report;
        try {
            Driver driver = new Driver(Files.readString(directory.resolve("call")).split("\0", -1));
            driver.callSilently();
            if (arguments.length > 1) {
                driver.compile(Integer.parseInt(arguments[1]));
            }
            report = "result\n".concat(driver.call());
        } catch (Values.BadArgument problem) {
            report = "usage\n".concat(problem.getMessage());
        } catch (ReflectiveOperationException | LinkageError | TypeNotPresentException problem) {
            report = "error\n" + problem + (problem.getCause() == null ? "" : ", from " + problem.getCause());
        }
        Files.write(directory.resolve("result"), report.getBytes(StandardCharsets.UTF_8));
        System.out.flush();
        // The method may have left threads running.
        System.exit(0);
    }

    private void callSilently() throws Values.BadArgument, IllegalAccessException {
        PrintStream out = System.out;
        PrintStream err = System.err;
        PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream());
        System.setOut(nowhere);
        System.setErr(nowhere);
        try {
            call();
        } finally {
            System.setOut(out);
            System.setErr(err);
        }
    }

    private void compile(int bci) throws InterruptedException {
        WhiteBox vm = new WhiteBox();
        if (bci != NORMAL_ENTRY) {
            // The interpreter looks for OSR code only at every so many backward branches. A method takes that
            // interval from the flag when it gets a profile, so this one gets an empty profile with an interval of 1.
            vm.setIntxVMFlag("Tier0BackedgeNotifyFreqLog", 0);
            vm.markMethodProfiled(method);
            vm.clearMethodState0(method);
            vm.setIntxVMFlag("Tier0BackedgeNotifyFreqLog", DEFAULT_NOTIFY_LOG);
        }
        vm.enqueueMethodForCompilation0(method, TOP_TIER, bci);
        while (vm.isMethodQueuedForCompilation0(method)) {
            Thread.sleep(5);
        }
    }

    private String call() throws Values.BadArgument, IllegalAccessException {
        Object[] arguments = arguments();
        StringBuilder report = new StringBuilder();
        try {
            Object result = method.invoke(null, arguments);
            report.append(method.getReturnType() == void.class ? "void" : Values.describe(result));
        } catch (InvocationTargetException thrown) {
            report.append("throws ").append(thrown.getCause());
        }
        Object[] before = arguments();
        for (int i = 0; i < arguments.length; i++) {
            boolean isArray = method.getParameterTypes()[i].isArray();
            if (isArray && !Objects.deepEquals(before[i], arguments[i])) {
                report.append("\nargument ").append(i + 1).append(" is now ").append(Values.describe(arguments[i]));
            }
        }
        return report.toString();
    }

    private Object[] arguments() throws Values.BadArgument {
        Object[] arguments = new Object[texts.length];
        for (int i = 0; i < texts.length; i++) {
            arguments[i] = Values.parse(texts[i], method.getParameterTypes()[i]);
        }
        return arguments;
    }
}
