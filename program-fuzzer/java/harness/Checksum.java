package harness;

import fuzz.Node;
import fuzz.Oops;
import fuzz.Pair;
import fuzz.Program;
import java.util.Arrays;

/** Digests what a program did. Nothing here depends on an address, or on which NaN a processor makes. */
public final class Checksum {
    private static long exceptions;
    private static int messagesLeft;
    private static int tracesLeft;

    public static long of(boolean value) {
        return value ? 1 : 0;
    }

    public static long of(long value) {
        return value;
    }

    public static long of(double value) {
        return Double.doubleToLongBits(value);
    }

    /** A cheap digest that follows no reference. */
    public static long of(Object value) {
        if (value instanceof Node node) {
            return node.id + 31L * node.intField + node.longField;
        }
        if (value instanceof Pair pair) {
            return pair.sum();
        }
        if (value instanceof Integer number) {
            return number;
        }
        if (value instanceof int[] ints) {
            return ints.length == 0 ? 2 : ints[0];
        }
        return value == null ? 0 : value instanceof Object[] array ? 3 + array.length : 1;
    }

    /**
     * Records an exception. Messages and stack traces are slow to build, so only the first few count. Those of errors
     * never do, since the VM makes some errors in advance.
     */
    public static void note(Throwable thrown) {
        long sum = thrown.getClass().getName().hashCode();
        if (thrown instanceof Oops oops) {
            sum += oops.code;
        } else if (thrown instanceof RuntimeException && messagesLeft-- > 0) {
            String message = thrown.getMessage();
            sum += message == null ? 0 : message.hashCode();
            if (tracesLeft-- > 0) {
                for (StackTraceElement frame : thrown.getStackTrace()) {
                    // The oracle may be another update of the JDK, whose library has other line numbers.
                    int line = frame.getModuleName() == null ? frame.getLineNumber() : 0;
                    sum = sum * 31 + frame.getMethodName().hashCode() + line;
                }
            }
            if (Driver.TRACE) {
                System.out.println("  caught " + thrown + " at " + Arrays.toString(thrown.getStackTrace()));
            }
        }
        exceptions = exceptions * 31 + sum;
    }

    static void startCall(boolean withTrace) {
        exceptions = 0;
        messagesLeft = 1;
        tracesLeft = withTrace ? 1 : 0;
    }

    /** The exceptions noted since the call began. */
    static long exceptions() {
        return exceptions;
    }

    /** The static state, the program's own fields and those of the nodes given. */
    static long state(Program program, Node[] nodes) {
        long sum = of(Program.booleanStatic) + 3 * Program.byteStatic + 5 * Program.shortStatic
                + 7 * Program.charStatic + 11L * Program.intStatic + 13 * Program.longStatic
                + 17 * of(Program.floatStatic) + 19 * of(Program.doubleStatic) + 23L * Program.volatileStatic
                + 29 * of(Program.root) + 31 * of(Program.volatileNode) + 37 * fields(program);
        for (Node node : nodes) sum = sum * 31 + fields(node);
        sum = mix(sum, Arrays.hashCode(Program.booleanArray));
        for (byte[] x : new byte[][] {Program.byteArray, Program.byteRow, Program.byteTwin}) sum = mix(sum, Arrays.hashCode(x));
        for (short[] x : new short[][] {Program.shortArray, Program.shortRow, Program.shortTwin}) sum = mix(sum, Arrays.hashCode(x));
        for (char[] x : new char[][] {Program.charArray, Program.charRow, Program.charTwin}) sum = mix(sum, Arrays.hashCode(x));
        for (int[] x : new int[][] {Program.intArray, Program.intRow, Program.intTwin}) sum = mix(sum, Arrays.hashCode(x));
        for (long[] x : new long[][] {Program.longArray, Program.longRow, Program.longTwin}) sum = mix(sum, Arrays.hashCode(x));
        for (float[] x : new float[][] {Program.floatArray, Program.floatRow, Program.floatTwin}) sum = mix(sum, Arrays.hashCode(x));
        for (double[] x : new double[][] {Program.doubleArray, Program.doubleRow, Program.doubleTwin}) sum = mix(sum, Arrays.hashCode(x));
        for (int[] row : Program.grid) sum = mix(sum, Arrays.hashCode(row));
        for (Object x : Program.nodeArray) sum = sum * 31 + of(x);
        for (Object x : Program.anyArray) sum = sum * 31 + of(x);
        for (Object x : Program.shapes) sum = sum * 31 + of(x);
        return mix(sum, Arrays.hashCode(Program.TABLE));
    }

    /** Unlike a product alone, this does not let two wrong sign bits cancel. */
    static long mix(long sum, long value) {
        long product = (sum ^ value) * 0x9e3779b97f4a7c15L;
        return product ^ product >>> 29;
    }

    private static long fields(Node node) {
        long sum = of(node) + 3 * node.byteField + 5 * node.shortField + 7 * node.charField
                + 11L * node.intVolatile + 13 * node.longVolatile + 17 * of(node.next) + 19 * of(node.any)
                + 23 * of(node.booleanField);
        return mix(mix(mix(sum, of(node.floatField)), of(node.doubleField)), of(node.doubleVolatile));
    }
}
