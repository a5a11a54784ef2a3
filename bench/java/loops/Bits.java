package loops;

import harness.Program;
import java.util.Arrays;
import java.util.Random;

/** A sieve, sets of bits in longs, and loops whose counter is a long. */
public final class Bits implements Program {
    private final boolean[] composite = new boolean[2500];
    private final long[] readers = new Random(29).longs(500).toArray();
    private final long[] writers = new Random(30).longs(500).toArray();
    private final long[] both = new long[readers.length];
    private long firstId = 10_000_000_000L;

    private static int countPrimes(boolean[] composite) {
        Arrays.fill(composite, false);
        int primes = 0;
        for (int n = 2; n < composite.length; n++) {
            if (!composite[n]) {
                primes++;
                for (int multiple = n * n; multiple < composite.length; multiple += n) {
                    composite[multiple] = true;
                }
            }
        }
        return primes;
    }

    private static void intersect(long[] a, long[] b, long[] out) {
        for (int i = 0; i < out.length; i++) {
            out[i] = a[i] & b[i];
        }
    }

    private static int size(long[] set) {
        int size = 0;
        for (long word : set) {
            size += Long.bitCount(word);
        }
        return size;
    }

    private static long sumOfMembers(long[] set, int words) {
        long sum = 0;
        for (int i = 0; i < words; i++) {
            for (long word = set[i]; word != 0; word &= word - 1) {
                sum += i * 64 + Long.numberOfTrailingZeros(word);
            }
        }
        return sum;
    }

    private static int countPresent(long[] set, long base, long from, long to) {
        int present = 0;
        for (long id = from; id < to; id++) {
            long offset = id - base;
            present += (int) (set[(int) (offset >>> 6)] >>> offset & 1);
        }
        return present;
    }

    @Override
    public long run() {
        intersect(readers, writers, both);
        long checksum = countPrimes(composite) * 31L + size(both);
        return checksum * 31 + sumOfMembers(both, 100) + countPresent(both, firstId, firstId + 70, firstId + 1500);
    }
}
