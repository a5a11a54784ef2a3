package harness;

import java.util.function.LongPredicate;

/** A benchmark program. Its constructor prepares the input, and is not measured. */
public interface Program {
    /** Does one iteration, and returns a checksum that is the same every time. */
    long run() throws Exception;

    /** Iterates for as long as the meter, given each checksum, asks for more. */
    default void drive(LongPredicate meter) throws Exception {
        long checksum;
        do {
            checksum = run();
        } while (meter.test(checksum));
    }
}
