package modern;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import harness.Program;
import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemoryLayout.PathElement;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.util.Random;

/** Loops with long indices over memory segments, of numbers and of structs. */
public final class Segments implements Program {
    private static final long COUNT = 1000;
    private static final MemoryLayout TRADE =
            MemoryLayout.structLayout(JAVA_INT.withName("id"), JAVA_INT.withName("units"), JAVA_DOUBLE.withName("price"));
    private static final VarHandle UNITS = TRADE.arrayElementVarHandle(PathElement.groupElement("units"));
    private static final VarHandle PRICE = TRADE.arrayElementVarHandle(PathElement.groupElement("price"));

    private final Arena arena = Arena.ofConfined();
    private final MemorySegment samples = arena.allocate(JAVA_INT, COUNT);
    private final MemorySegment totals = arena.allocate(JAVA_LONG, COUNT);
    private final MemorySegment trades = arena.allocate(TRADE, COUNT);

    public Segments() {
        Random random = new Random(12);
        for (long i = 0; i < COUNT; i++) {
            samples.setAtIndex(JAVA_INT, i, random.nextInt());
            UNITS.set(trades, 0L, i, random.nextInt(100));
            PRICE.set(trades, 0L, i, random.nextInt(4000) / 4.0);
        }
    }

    private static void accumulate(MemorySegment from, MemorySegment to, long count) {
        long total = 0;
        for (long i = 0; i < count; i++) {
            total += from.getAtIndex(JAVA_INT, i);
            to.setAtIndex(JAVA_LONG, i, total);
        }
    }

    private static long hash(MemorySegment bytes) {
        long hash = 0;
        for (long offset = 0; offset < bytes.byteSize(); offset++) {
            hash = hash * 31 + bytes.get(JAVA_BYTE, offset);
        }
        return hash;
    }

    private static long largest(MemorySegment longs) {
        long largest = Long.MIN_VALUE;
        for (long offset = 0; offset < longs.byteSize(); offset += Long.BYTES) {
            largest = Math.max(largest, longs.get(JAVA_LONG, offset));
        }
        return largest;
    }

    private static double turnover(MemorySegment trades, long count) {
        double sum = 0;
        for (long i = 0; i < count; i++) {
            sum += (int) UNITS.get(trades, 0L, i) * (double) PRICE.get(trades, 0L, i);
        }
        return sum;
    }

    @Override
    public long run() {
        accumulate(samples, totals, COUNT);
        return hash(samples.asSlice(8, COUNT)) + largest(totals) + (long) turnover(trades, COUNT);
    }
}
