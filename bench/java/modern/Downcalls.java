package modern;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import harness.Program;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;

/** Calls of the C library, with numbers, with a segment that lasts, and with one from an arena of its own. */
public final class Downcalls implements Program {
    private static final MethodHandle LABS = link("labs", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG));
    private static final MethodHandle STRLEN = link("strlen", FunctionDescriptor.of(JAVA_LONG, ADDRESS));

    private final MemorySegment text = Arena.ofAuto().allocateFrom("a text that C can read");

    @SuppressWarnings("restricted")
    private static MethodHandle link(String name, FunctionDescriptor descriptor) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), descriptor);
    }

    private static long measure(String string) throws Throwable {
        try (Arena arena = Arena.ofConfined()) {
            return (long) STRLEN.invokeExact(arena.allocateFrom(string));
        }
    }

    @Override
    public long run() {
        try {
            long sum = 0;
            for (long i = 0; i < 150; i++) {
                sum += (long) LABS.invokeExact(70 - i) + (long) STRLEN.invokeExact(text);
            }
            for (int i = 0; i < 20; i++) {
                sum += measure(i % 2 == 0 ? "short" : "somewhat longer than that");
            }
            return sum;
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }
}
