package cases;

import harness.Tier;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * One test. It calls its own static methods, or those of the assembled class whose name is its own plus "Code", and
 * logs what they do. The log must be the same in compiled code as in the interpreter.
 */
public abstract class Case {
    static final int MIN = Integer.MIN_VALUE;
    static final int MAX = Integer.MAX_VALUE;
    static final int[] INTS = {0, 1, -1, 2, 7, 127, 128, -129, 255, 256, 65536, MAX - 1, MAX, MIN, MIN + 1};

    /** Enough for the compiler to leave out what the profile never saw. */
    private static final int WARMING_CALLS = 40;
    /** The first call may trap. The later ones run the code that replaces it. */
    private static final int REPEATS = 3;

    static Object sink;
    private static Method running;

    private final StringBuilder log = new StringBuilder();
    private final List<Method> methods = new ArrayList<>();

    abstract void run() throws Exception;

    /** Runs the cases named, and writes each one's log to a file as it ends. */
    public static void main(String[] names) throws Exception {
        for (String name : names) {
            Case test = (Case) Class.forName("cases." + name).getDeclaredConstructor().newInstance();
            test.adopt(test.getClass());
            if (Case.class.getResource(name + "Code.class") != null) {
                test.adopt(Class.forName("cases." + name + "Code"));
            }
            test.run();
            Files.writeString(Path.of(name + ".log"), test.log);
        }
    }

    /** Profiles a method in the interpreter. */
    final void warm(String name, Object... arguments) {
        for (int i = 0; i < WARMING_CALLS; i++) {
            interpret(name, arguments);
        }
    }

    final void interpret(String name, Object... arguments) {
        invoke(method(name), arguments);
    }

    /** Calls a method as compiled code. */
    final void call(String name, Object... arguments) {
        callAt(method(name), Tier.NORMAL_ENTRY, REPEATS, arguments);
    }

    final void callOnce(String name, Object... arguments) {
        callAt(method(name), Tier.NORMAL_ENTRY, 1, arguments);
    }

    /** Calls a method in the interpreter, which enters compiled code at the loop with this number. */
    final void enterLoop(String name, int loop, Object... arguments) {
        Tier.invalidate(method(name));
        callAt(method(name), header(name, loop), REPEATS, arguments);
        Tier.invalidate(method(name));
    }

    /** Like {@link #enterLoop}, but the compiler may decline. */
    final void offerLoop(String name, int loop, Object... arguments) {
        Tier.invalidate(method(name));
        Tier.compile(method(name), header(name, loop));
        show(invoke(method(name), arguments));
    }

    final void show(Object... values) {
        log.append(Arrays.deepToString(values)).append('\n');
    }

    /** Deoptimises the method under test, which is waiting for this call. Never inlined. */
    static void deoptimize() {
        Tier.invalidate(running);
    }

    /** Collects the young generation, and writes over what was there. Never inlined. */
    static void churn() {
        for (int i = 0; i < 80; i++) {
            sink = new long[4 << 10];
        }
    }

    /** A call about which the compiler knows nothing. Never inlined. */
    static void opaque() {}

    private void adopt(Class<?> owner) {
        Method[] declared = owner.getDeclaredMethods();
        Tier.profile(declared);
        methods.addAll(Arrays.asList(declared));
    }

    private Method method(String name) {
        for (Method method : methods) {
            if (method.getName().equals(name)) {
                return method;
            }
        }
        throw new IllegalArgumentException("no method " + name);
    }

    private int header(String name, int loop) {
        return Integer.parseInt(System.getProperty(method(name).getDeclaringClass().getName() + "." + name).split(",")[loop]);
    }

    private void callAt(Method method, int bci, int repeats, Object[] arguments) {
        // The test checks that each entry named like this really was entered.
        log.append("enter ").append(method.getName()).append(' ').append(bci).append('\n');
        for (int i = 0; i < repeats; i++) {
            Tier.compile(method, bci);
            show(invoke(method, arguments), describe(arguments));
        }
    }

    private static Object invoke(Method method, Object[] arguments) {
        running = method;
        try {
            return method.invoke(null, arguments);
        } catch (InvocationTargetException thrown) {
            return thrown.getCause();
        } catch (IllegalAccessException problem) {
            throw new AssertionError(problem);
        }
    }

    /** Leaves out whatever would print its address. */
    private static Object[] describe(Object[] arguments) {
        Object[] values = arguments.clone();
        for (int i = 0; i < values.length; i++) {
            boolean isPrimitives = values[i] != null && values[i].getClass().isArray() && !(values[i] instanceof Object[]);
            if (!(isPrimitives || values[i] instanceof Number || values[i] instanceof Boolean)) {
                values[i] = values[i] == null ? null : "object";
            }
        }
        return values;
    }
}
