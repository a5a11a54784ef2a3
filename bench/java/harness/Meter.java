package harness;

import java.io.IOException;
import java.io.PrintStream;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.util.function.LongPredicate;

/**
 * Checks each iteration, and leads the program through warm-up, timing and counting, in batches of iterations.
 *
 * <p>It stays in the interpreter and uses little of the class library, so as not to colour the library's profiles.
 */
final class Meter implements LongPredicate {
    // The plugin takes a seek to one of these offsets as a command.
    private static final long ARM = 0x5ea0_0000_0001L;
    private static final long START = ARM + 1;
    private static final long STOP = ARM + 2;
    private static final long DUMP = ARM + 3;

    private enum Phase { WARMING, TIMING, COUNTING }

    private final int batch = Integer.getInteger("bench.batch");
    private final int fewestBatches = Integer.getInteger("bench.fewest");
    private final int mostBatches = Integer.getInteger("bench.most");
    private final int quietBatches = Integer.getInteger("bench.quiet");
    private final int timedBatches = Integer.getInteger("bench.timed");
    private final int countedBatches = Integer.getInteger("bench.counted");
    private final int countedBatch = Integer.getInteger("bench.countedBatch");
    private final Vm vm;
    private final PrintStream log;
    private final String directory;
    private final RandomAccessFile plugin;

    private final Long stated = Long.getLong("bench.checksum");
    private long expected = stated == null ? 0 : stated;
    private Phase phase = Phase.WARMING;
    private int batchesDone;
    private int left = batch;
    private long compileTime;
    private int lastBusyBatch;
    private long startTime;
    private long startBytes;

    Meter(Vm vm, PrintStream log, String directory) throws IOException {
        this.vm = vm;
        this.log = log;
        this.directory = directory;
        plugin = new RandomAccessFile("/dev/null", "r");
    }

    /** Its usual path is counted with the program, so it is kept short. */
    @Override
    public boolean test(long checksum) {
        if (checksum != expected) {
            disagree(checksum);
        }
        try {
            return --left > 0 || nextBatch();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Where no checksum is stated, the first iteration sets it. */
    private void disagree(long checksum) {
        if (stated != null || phase != Phase.WARMING || batchesDone > 0 || left < batch) {
            throw new AssertionError("an iteration gave the checksum " + checksum + ", not " + expected);
        }
        expected = checksum;
    }

    private boolean nextBatch() throws IOException {
        plugin.seek(STOP);
        long time = System.nanoTime() - startTime;
        long bytes = vm.allocatedBytes() - startBytes;
        batchesDone++;
        vm.awaitCompilers();
        if (phase == Phase.WARMING) {
            if (isWarm()) {
                write("warm-up", (long) batchesDone * batch);
                write("checksum", expected);
                enter(Phase.TIMING);
            }
        } else if (phase == Phase.TIMING) {
            write("nanoseconds", time);
            write("bytes", bytes);
            if (batchesDone == timedBatches) {
                enter(Phase.COUNTING);
                plugin.seek(ARM);
            }
        }
        if (phase == Phase.COUNTING && batchesDone == countedBatches) {
            plugin.seek(DUMP);
            vm.describeCode(directory);
            return false;
        }
        left = phase == Phase.COUNTING ? countedBatch : batch;
        startBytes = vm.allocatedBytes();
        startTime = System.nanoTime();
        if (phase == Phase.COUNTING) {
            plugin.seek(START);
        }
        return true;
    }

    private boolean isWarm() {
        long now = vm.compileTime();
        if (now != compileTime) {
            compileTime = now;
            lastBusyBatch = batchesDone;
        }
        boolean isQuiet = batchesDone - lastBusyBatch >= quietBatches;
        return batchesDone >= mostBatches || batchesDone >= fewestBatches && isQuiet;
    }

    private void enter(Phase next) {
        phase = next;
        batchesDone = 0;
    }

    private void write(String name, long value) {
        log.println(name.concat(" ").concat(Long.toString(value)));
    }
}
