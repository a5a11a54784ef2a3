package loops;

import harness.Program;
import java.util.function.LongPredicate;

/** A whole simulation in one method that is called once, so that only on-stack replacement can speed it up. */
public final class Simulation implements Program {
    @Override
    public long run() {
        return simulate(checksum -> false);
    }

    @Override
    public void drive(LongPredicate meter) {
        simulate(meter);
    }

    private static long simulate(LongPredicate meter) {
        int particles = 301;
        double[] position = new double[particles];
        double[] velocity = new double[particles];
        int[] visits = new int[64];
        long checksum;
        do {
            long seed = 42;
            for (int i = 0; i < particles; i++) {
                seed = seed * 6364136223846793005L + 1442695040888963407L;
                position[i] = (seed >>> 40) / (double) (1 << 24);
                velocity[i] = 0;
            }
            for (int step = 0; step < 10; step++) {
                for (int i = 1; i < particles - 1; i++) {
                    velocity[i] += 0.1 * (position[i - 1] - 2 * position[i] + position[i + 1]);
                }
                for (int i = 0; i < particles; i++) {
                    position[i] += velocity[i];
                    if (position[i] < 0 || position[i] >= 1) {
                        position[i] = 0.5;
                        velocity[i] = -velocity[i];
                    }
                    visits[(int) (position[i] * visits.length)]++;
                }
            }
            checksum = 0;
            for (int cell = 0; cell < visits.length; cell++) {
                checksum = checksum * 31 + visits[cell];
                visits[cell] = 0;
            }
        } while (meter.test(checksum));
        return checksum;
    }
}
