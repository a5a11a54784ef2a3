package seaway.run;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Objects;

/** Calls a static method twice, compiles its entry between the calls, and reports on the second. */
public final class Driver {
    private final Job job;
    private final Method method;

    private Driver(Job job) throws ReflectiveOperationException {
        this.job = job;
        Class<?> holder = Class.forName(job.holder, true, ClassLoader.getSystemClassLoader());
        method = (Method) Entry.find(holder, job.name, job.descriptor);
        method.setAccessible(true);
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Job job = new Job(arguments);
        try {
            Driver driver = new Driver(job);
            driver.callSilently();
            if (job.bci != null) {
                Entry.compile(driver.method, job.bci, false);
            }
            job.counter.command(Counter.ARM);
            job.report("result", driver.call(job.counter));
            job.counter.command(Counter.DUMP);
        } catch (Values.BadArgument problem) {
            job.report("usage", problem.getMessage());
        } catch (ReflectiveOperationException | LinkageError problem) {
            job.reportError(problem);
        }
        System.out.flush();
        // The method may have left threads running.
        System.exit(0);
    }

    private void callSilently() throws Values.BadArgument, IllegalAccessException, IOException {
        PrintStream out = System.out;
        PrintStream err = System.err;
        PrintStream nowhere = new PrintStream(OutputStream.nullOutputStream());
        System.setOut(nowhere);
        System.setErr(nowhere);
        try {
            call(new Counter(false));
        } finally {
            System.setOut(out);
            System.setErr(err);
        }
    }

    private String call(Counter counter) throws Values.BadArgument, IllegalAccessException {
        Object[] arguments = arguments();
        StringBuilder report = new StringBuilder();
        try {
            Object result = invoke(arguments, counter);
            report.append(method.getReturnType() == void.class ? "void" : Values.describe(result));
        } catch (InvocationTargetException thrown) {
            if (Job.isLoadFailure(thrown.getCause())) {
                throw (LinkageError) thrown.getCause();
            }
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

    private Object invoke(Object[] arguments, Counter counter)
            throws IllegalAccessException, InvocationTargetException {
        counter.command(Counter.START);
        try {
            return method.invoke(null, arguments);
        } finally {
            counter.command(Counter.STOP);
        }
    }

    private Object[] arguments() throws Values.BadArgument {
        Object[] arguments = new Object[job.arguments.length];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = Values.parse(job.arguments[i], method.getParameterTypes()[i]);
        }
        return arguments;
    }
}
