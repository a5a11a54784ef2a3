package exempt;

import harness.Program;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import javax.crypto.Cipher;
import javax.crypto.spec.SecretKeySpec;

/** Loops of calls of the methods that {@code tests/live/exempt_intrinsics.txt} gives a figure for. */
public final class Calls {
    /** Enough that the harness's own instructions count for little. */
    private static final int CALLS = 600;
    /** The arrays that are hashed or copied come in this many lengths. */
    private static final int LENGTHS = 60;

    private static Object kept;

    private Calls() {}

    private static String[] strings(int count) {
        return IntStream.range(0, count).mapToObj(Integer::toString).toArray(String[]::new);
    }

    private static byte[] bytes(int count) {
        byte[] values = new byte[count];
        new Random(count).nextBytes(values);
        return values;
    }

    private static double[] doubles(double bound) {
        return new Random(CALLS).doubles(CALLS, -bound, bound).toArray();
    }

    public static Program weakTargets() {
        String[] targets = strings(CALLS);
        List<WeakReference<String>> references = Arrays.stream(targets).map(WeakReference::new).toList();
        return () -> {
            long same = 0;
            for (int i = 0; i < CALLS; i++) {
                same += references.get(i).get() == targets[i] ? 1 : 0;
            }
            return same;
        };
    }

    public static Program callerLookups() {
        return () -> {
            long own = 0;
            for (int i = 0; i < CALLS; i++) {
                MethodHandles.Lookup lookup = MethodHandles.lookup();
                kept = lookup;
                own += lookup.lookupClass() == Calls.class ? 1 : 0;
            }
            return own;
        };
    }

    public static Program byteHashes() {
        byte[][] arrays = IntStream.range(0, LENGTHS).mapToObj(i -> bytes(3 * i)).toArray(byte[][]::new);
        ByteBuffer[] buffers = Arrays.stream(arrays).map(ByteBuffer::wrap).toArray(ByteBuffer[]::new);
        return () -> {
            long sum = 0;
            for (int i = 0; i < LENGTHS; i++) {
                sum += Arrays.hashCode(arrays[i]) + buffers[i].hashCode();
            }
            return sum;
        };
    }

    public static Program classCasts() {
        String[] values = strings(CALLS);
        Object[] objects = Arrays.copyOf(values, CALLS, Object[].class);
        Class<?>[] classes = {String.class, CharSequence.class, Comparable.class, Object.class};
        return () -> {
            long sum = 0;
            for (int i = 0; i < CALLS; i++) {
                sum += String.class.cast(objects[i]).length();
                sum += classes[i & 3].cast(objects[i]) == values[i] ? 1 : 0;
            }
            return sum;
        };
    }

    public static Program copiedPrefixes() {
        String[] values = strings(LENGTHS);
        return () -> {
            long sum = 0;
            for (int i = 0; i < CALLS; i++) {
                String[] copy = Arrays.copyOf(values, i % LENGTHS);
                kept = copy;
                sum += copy.length;
            }
            return sum;
        };
    }

    public static Program copiedRanges() {
        String[] values = strings(LENGTHS + 3);
        return () -> {
            long sum = 0;
            for (int i = 0; i < CALLS; i++) {
                String[] copy = Arrays.copyOfRange(values, 3, 3 + i % LENGTHS);
                kept = copy;
                sum += copy.length;
            }
            return sum;
        };
    }

    public static Program shortConcatenations() {
        String[] values = strings(CALLS);
        return () -> {
            long sum = 0;
            for (int i = 1; i < CALLS; i++) {
                String joined = values[i - 1] + "/" + values[i];
                kept = joined;
                sum += joined.length();
            }
            return sum;
        };
    }

    public static Program arcTangents() {
        double[] values = doubles(100);
        return () -> {
            double sum = 0;
            for (int i = 1; i < CALLS; i++) {
                sum += Math.atan2(values[i - 1], values[i]);
            }
            return Double.doubleToLongBits(sum);
        };
    }

    public static Program hyperbolicTangents() {
        double[] values = doubles(4);
        return () -> {
            double sum = 0;
            for (double value : values) {
                sum += Math.tanh(value);
            }
            return Double.doubleToLongBits(sum);
        };
    }

    public static Program cubeRoots() {
        double[] values = doubles(100);
        return () -> {
            double sum = 0;
            for (double value : values) {
                sum += Math.cbrt(value);
            }
            return Double.doubleToLongBits(sum);
        };
    }

    public static Program quicksorts() {
        int[] values = new Random(CALLS).ints(200).toArray();
        return () -> {
            int[] sorted = values.clone();
            Arrays.sort(sorted);
            return sorted[0] + 3L * sorted[100];
        };
    }

    public static Program codeBookBlocks() throws GeneralSecurityException {
        Cipher cipher = Cipher.getInstance("AES/ECB/NoPadding");
        cipher.init(Cipher.ENCRYPT_MODE, new SecretKeySpec(bytes(16), "AES"));
        byte[] plain = bytes(512);
        byte[] encrypted = new byte[plain.length];
        return () -> {
            long sum = 0;
            for (int i = 0; i < 8; i++) {
                sum += cipher.doFinal(plain, 0, plain.length, encrypted) + encrypted[i];
            }
            return sum;
        };
    }
}
