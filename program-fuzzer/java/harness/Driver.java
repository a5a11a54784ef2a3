package harness;

import fuzz.Mailbox;
import fuzz.Program;
import java.io.FileNotFoundException;
import java.io.PrintStream;
import java.lang.reflect.Constructor;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/**
 * Runs each program named by an argument CLASS:SEED:BCI, and prints a line "CLASS CHECKSUM" for it to the file
 * -Dresults=FILE. With -Dtrace=true it also prints the result of each call.
 *
 * <p>Compiling costs far more than running, so a program is compiled twice: at its normal entry and at the bci.
 */
public final class Driver {
    static final boolean TRACE = Boolean.getBoolean("trace");
    private static final boolean STARVES = Boolean.getBoolean("starve");

    /** With their trips, enough for the compiler to trust the profile of the main loop. */
    private static final int WARMING_CALLS = 11;
    private static final int TAME_CALLS = 5;
    private static final int WILD_CALLS = 10;
    private static final int OTHER_CALLS = 6;
    private static final int RACING_TRIPS = 200;

    private final Constructor<?> constructor;
    private final Method[] methods;
    private final Method test;
    private long seed;
    private long sum;

    private Driver(String name, long seed) throws ReflectiveOperationException {
        Class<?> program = Class.forName("fuzz.".concat(name));
        constructor = program.getDeclaredConstructor();
        constructor.setAccessible(true);
        methods = program.getDeclaredMethods();
        test = first("test");
        this.seed = seed;
    }

    public static void main(String[] arguments) throws ReflectiveOperationException, FileNotFoundException {
        Watchdog.watch();
        Tier.profile(libraryMethods());
        try (PrintStream results = new PrintStream(System.getProperty("results"))) {
            for (String argument : arguments) {
                String[] parts = argument.split(":");
                long sum = new Driver(parts[0], Long.parseLong(parts[1])).run(Integer.parseInt(parts[2]));
                results.print(parts[0] + " " + Long.toHexString(sum) + "\n");
                results.flush();
                Watchdog.progress++;
            }
        }
    }

    /** The JDK's methods on the way to intrinsics. Most are inlined only once they have a profile. */
    private static Method[] libraryMethods() throws ClassNotFoundException {
        List<Method> methods = new ArrayList<>();
        for (String name : new String[] {"lang.String", "lang.StringLatin1", "lang.StringUTF16", "util.Arrays"}) {
            for (Method method : Class.forName("java.".concat(name)).getDeclaredMethods()) {
                if (!Modifier.isNative(method.getModifiers())) {
                    methods.add(method);
                }
            }
        }
        return methods.toArray(new Method[0]);
    }

    private long run(int bci) throws ReflectiveOperationException {
        // The entry that comes second is compiled from a profile that has seen wild inputs.
        int[] entries = (seed & 1) == 0 ? new int[] {bci, Tier.NORMAL_ENTRY} : new int[] {Tier.NORMAL_ENTRY, bci};
        // Such a method is seldom inlined.
        Method helper = (seed & 2) == 0 ? first("large") : null;
        Tier.profile(methods);
        if (first("others") != null) {
            callOthers((seed & 4) == 0);
        }
        round(WARMING_CALLS, false, false);
        if (helper != null) {
            Tier.compile(helper, Tier.NORMAL_ENTRY);
        }
        for (int entry : entries) {
            if (TRACE) {
                System.out.println("compiling the entry at " + entry);
            }
            Tier.compile(test, entry);
            round(TAME_CALLS, false, true);
            round(WILD_CALLS, true, true);
            Tier.invalidate(test);
        }
        if (first("race") != null) {
            race();
        }
        if (STARVES && first("starve") != null) {
            starve();
        }
        return sum;
    }

    private void callOthers(boolean wild) throws ReflectiveOperationException {
        Inputs inputs = new Inputs(++seed, wild);
        Program program = (Program) constructor.newInstance();
        Heap.arm(0, 0);
        for (int call = 0; call < OTHER_CALLS; call++) {
            try {
                inputs.callOthers(program);
            } catch (RuntimeException thrown) {
                sum++;
            }
        }
    }

    private void race() throws ReflectiveOperationException {
        Program program = (Program) constructor.newInstance();
        Mailbox mailbox = new Mailbox();
        program.race(mailbox, RACING_TRIPS / 4);
        Tier.compile(first("race"), Tier.NORMAL_ENTRY);
        Partner.race(program, mailbox, RACING_TRIPS);
        note("race", mailbox.value + 31 * mailbox.counter.get());
    }

    private void starve() throws ReflectiveOperationException {
        Program program = (Program) constructor.newInstance();
        for (int call = 0; call < WARMING_CALLS; call++) {
            program.starve(5, call);
        }
        Tier.compile(first("starve"), Tier.NORMAL_ENTRY);
        Heap.fill();
        long result = -1;
        try {
            result = program.starve(Integer.MAX_VALUE, 1);
        } catch (OutOfMemoryError skippedItsHandler) {
            Heap.release();
        }
        note("starve", result + 31L * Program.intStatic);
    }

    private void note(String method, long result) {
        sum = Checksum.mix(sum, result);
        if (TRACE) {
            System.out.println(method + ": result " + result);
        }
    }

    /** The first method, by name, that starts so. */
    private Method first(String prefix) {
        Method first = null;
        for (Method method : methods) {
            String name = method.getName();
            if (name.startsWith(prefix) && (first == null || name.compareTo(first.getName()) < 0)) {
                first = method;
            }
        }
        return first;
    }

    private void round(int calls, boolean wild, boolean isCompiled) throws ReflectiveOperationException {
        Inputs inputs = new Inputs(++seed, wild);
        Program program = (Program) constructor.newInstance();
        Heap.arm(!isCompiled ? 0 : !wild ? 2 : seed % 3 == 0 ? 1 : 0, 2 + (int) (seed % 5));
        for (int call = 0; call < calls; call++) {
            Partner.allow(call % 3 == 0);
            // The code is invalidated during its last call, which is tame.
            boolean isLast = wild && call == calls - 1;
            if (isLast) {
                Heap.doom(test, (int) (seed % 2));
            }
            Checksum.startCall(wild && call % 4 == 3);
            long result = 0;
            try {
                result = inputs.call(program, 2 + call % 3 + (isCompiled && call == 4 ? 3 : 0), isLast);
            } catch (RuntimeException | LinkageError thrown) {
                Checksum.note(thrown);
            }
            sum = Checksum.mix(sum, result + Checksum.exceptions());
            if (TRACE) {
                System.out.println("call " + call + ": result " + result + ", exceptions " + Checksum.exceptions()
                        + ", state " + Checksum.state(program, inputs.nodes));
            }
        }
        sum = Checksum.mix(sum, Checksum.state(program, inputs.nodes));
    }
}
