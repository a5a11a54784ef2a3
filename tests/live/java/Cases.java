package live;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Runs the cases of the suites that its arguments name, and prints what each gives.
 *
 * <p>A case is a nested class of its suite, with one of two static methods. {@code once} is called once, and has
 * methods compiled where it wants them. {@code repeat} always gives the same result. It is called with the case's
 * {@link Compiled} methods interpreted, compiled with no profile, and compiled with one; and each time again until
 * no trap discards their code. So a check is seen both as a guard and as a branch. Only a result that has not been
 * seen before is printed, which makes the output of a right compiler equal that of {@code -Xint}.
 */
public final class Cases {
    private static final int MOST_ROUNDS = 40;

    private final Class<?> subject;
    private final List<Method> compiled = new ArrayList<>();
    private final Set<String> results = new HashSet<>();

    private Cases(Class<?> subject) {
        this.subject = subject;
    }

    public static void main(String[] suites) throws Throwable {
        for (String suite : suites) {
            Class<?>[] subjects = Class.forName("live.".concat(suite)).getDeclaredClasses();
            Arrays.sort(subjects, Comparator.comparing(Class::getName));
            for (Class<?> subject : subjects) {
                new Cases(subject).run();
            }
        }
    }

    /** The values, as one result. */
    static Object all(Object... values) {
        return values;
    }

    /** An exception's class, its message, and its stack trace as far as the case. */
    static Object describe(Throwable thrown) {
        StringBuilder text = new StringBuilder(thrown.toString());
        for (StackTraceElement frame : thrown.getStackTrace()) {
            text.append(' ').append(frame.getMethodName()).append(':').append(frame.getLineNumber());
            if (frame.getMethodName().equals("repeat") || frame.getMethodName().equals("once")) {
                break;
            }
        }
        return text;
    }

    interface Action {
        Object run() throws Throwable;
    }

    /** What an action returns or throws. */
    static Object outcome(Action action) {
        try {
            return action.run();
        } catch (Throwable thrown) {
            return describe(thrown);
        }
    }

    private void run() throws Throwable {
        Method[] methods = subject.getDeclaredMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName));
        for (Method method : methods) {
            Compiled mark = method.getAnnotation(Compiled.class);
            if (mark != null) {
                Vm.expect(method, mark.osr());
                compiled.add(method);
            }
        }
        for (Method method : methods) {
            if (method.getName().equals("once")) {
                call(method);
            } else if (method.getName().equals("repeat")) {
                call(method);
                settle(method);
                compiled.forEach(Vm::profile);
                call(method);
                settle(method);
            }
        }
    }

    private void settle(Method repeat) throws Throwable {
        for (int round = 0; round < MOST_ROUNDS; round++) {
            compiled.forEach(Vm::compile);
            call(repeat);
            if (compiled.stream().allMatch(Vm::isCompiled)) {
                return;
            }
        }
        // Stress takes code away by the clock, which a slow round cannot outrun.
        if (!Boolean.getBoolean("stressed")) {
            print("never kept its code");
        }
    }

    private void call(Method method) throws Throwable {
        try {
            print(Arrays.deepToString(new Object[] {method.invoke(null)}));
        } catch (InvocationTargetException failure) {
            throw failure.getCause();
        }
    }

    private void print(String result) {
        if (results.add(result)) {
            System.out.append(subject.getName()).append(' ').println(result);
        }
    }
}
