package live;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static live.Cases.all;
import static live.Cases.outcome;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

/** Memory segments, downcalls and scoped values. */
final class Foreign {
    static final class Segments {
        @Compiled
        static long sum(MemorySegment segment, long count) {
            long sum = 0;
            for (long i = 0; i < count; i++) {
                segment.setAtIndex(JAVA_INT, i, (int) i * 3);
                sum += segment.getAtIndex(JAVA_INT, i / 2);
            }
            return sum;
        }

        static Object attempt(MemorySegment segment, long count) {
            try {
                return sum(segment, count);
            } catch (RuntimeException e) {
                return e.getClass();
            }
        }

        static Object repeat() {
            MemorySegment segment;
            Object open;
            try (Arena arena = Arena.ofConfined()) {
                segment = arena.allocate(JAVA_INT, 100);
                open = all(attempt(segment, 100), attempt(segment, 101), attempt(MemorySegment.ofArray(new int[9]), 9));
            }
            return all(open, attempt(segment, 1));
        }
    }

    /** The loop may test only once that the arena is open, since the thread that closes it deoptimises the frame. */
    static final class ClosedMeanwhile {
        @Compiled
        static long spin(MemorySegment segment, long trips, CountDownLatch started) {
            started.countDown();
            long sum = 0;
            for (long i = 0; i < trips; i++) {
                sum += segment.get(JAVA_LONG, (i & 0xffff) << 3);
            }
            return sum;
        }

        static Object once() throws Exception {
            Arena arena = Arena.ofShared();
            // So large that freeing it unmaps it.
            MemorySegment segment = arena.allocate(JAVA_LONG, 1 << 23);
            Vm.profile(ClosedMeanwhile.class, "spin");
            for (int round = 0; round < 4; round++) {
                spin(segment, 3000, new CountDownLatch(1));
                Vm.compile(ClosedMeanwhile.class, "spin");
            }
            CountDownLatch started = new CountDownLatch(1);
            FutureTask<Long> task = new FutureTask<>(() -> spin(segment, Long.MAX_VALUE, started));
            new Thread(task).start();
            started.await();
            Thread.sleep(50);
            arena.close();
            return outcome(task::get).toString().contains("IllegalStateException");
        }
    }

    static final class Downcalls {
        @SuppressWarnings("restricted")
        static final MethodHandle LENGTH = Linker.nativeLinker().downcallHandle(
                Linker.nativeLinker().defaultLookup().findOrThrow("strlen"), FunctionDescriptor.of(JAVA_LONG, ADDRESS));

        @Compiled
        static long length(MemorySegment text) throws Throwable {
            return (long) LENGTH.invokeExact(text) + 1;
        }

        static Object repeat() throws Throwable {
            try (Arena arena = Arena.ofConfined()) {
                return all(length(arena.allocateFrom("seaway")), length(arena.allocateFrom("")));
            }
        }
    }

    static final class ScopedValues {
        static final ScopedValue<Integer> DEPTH = ScopedValue.newInstance();

        @Compiled
        static int nest(int depth) {
            int before = DEPTH.orElse(-1);
            int inner = depth == 0 ? 0 : ScopedValue.where(DEPTH, depth).call(() -> nest(depth - 1) + DEPTH.get());
            Thread.yield();
            return 3 * inner + before + DEPTH.orElse(-1) * 7;
        }

        static Object repeat() throws Exception {
            FutureTask<Integer> task = new FutureTask<>(() -> nest(5));
            Thread.startVirtualThread(task);
            return all(nest(4), task.get());
        }
    }
}
