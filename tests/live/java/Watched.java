package live;

import static live.Cases.all;

import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;

/** Compiled code that {@link Debugger} inspects, and that this class changes as a Java agent. */
public final class Watched {
    static Instrumentation instrumentation;

    private Watched() {}

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    /** The debugger stops here, and does what the argument says to the caller. */
    static void pause(String request) {}

    static {
        Vm.BOX.testSetDontInlineMethod0(Vm.method(Watched.class, "pause"), true);
    }

    static final class Locals {
        static Object once() {
            work("nothing", 1);
            Vm.compile(Locals.class, "work");
            return all(work("read", 2), work("write", 3));
        }

        @Compiled
        static long work(String request, int x) {
            long dead = x * 1000L;
            String deadText = request.concat("!");
            double live = x / 4.0;
            pause(request);
            return (long) (live * 100) + x;
        }
    }

    static final class Breakpoint {
        static Object once() {
            work("nothing", 1);
            Vm.compile(Breakpoint.class, "work");
            return work("break", 2);
        }

        @Compiled
        static int work(String request, int x) {
            pause(request);
            return inlined(x + 1);
        }

        static int inlined(int y) {
            return y * y;
        }
    }

    static final class Throws {
        static Object once() {
            for (int round = 0; round < 3; round++) {
                work(0, new IllegalStateException());
                Vm.compile(Throws.class, "work");
            }
            pause("catch");
            int result = work(0, new IllegalStateException());
            pause("ignore");
            return result;
        }

        @Compiled
        static int work(int zero, RuntimeException exception) {
            try {
                return 1 / zero;
            } catch (ArithmeticException first) {
                try {
                    throw exception;
                } catch (IllegalStateException second) {
                    return 7;
                }
            }
        }
    }

    static final class Redefinition {
        static Object once() throws Exception {
            work(false);
            Vm.compile(Redefinition.class, "work");
            Object during = work(true);
            Vm.compile(Redefinition.class, "work");
            return all(during, work(false));
        }

        @Compiled
        static Object work(boolean redefines) throws Exception {
            String before = Version.name();
            redefine(redefines);
            return all(before, Version.name());
        }

        static void redefine(boolean isWanted) throws Exception {
            try (InputStream file = Watched.class.getResourceAsStream("Watched$Version.class")) {
                String bytes = new String(file.readAllBytes(), StandardCharsets.ISO_8859_1).replace("older", "newer");
                if (isWanted) {
                    byte[] changed = bytes.getBytes(StandardCharsets.ISO_8859_1);
                    instrumentation.redefineClasses(new ClassDefinition(Version.class, changed));
                }
            }
        }
    }

    static final class Version {
        static String name() {
            return "older";
        }
    }
}
