package fuzz;

/** The superclass of every generated program, with the static state that programs work on. */
public abstract class Program extends Node {
    /** Is 7, which makes any int an index of any array, unless the call is wild. */
    public static int mask;
    /** Is 1, which makes any number a divisor, unless the call is wild. */
    public static int odd;
    /** The least length of a new array: 8, unless the call is wild. */
    public static int floor;
    /** Is false unless the call is wild. */
    public static boolean rare;

    public static final long SALT = Long.parseLong("81985529216486895");
    public static final int[] TABLE = new int[10];
    public static final Op[] OPS = {x -> x + 1, x -> x * x, Integer::signum, x -> 100 / (x & 4 | odd)};
    public static final Oops oops = new Oops(7);
    public static final Op HALF = x -> x >> 1;

    public static boolean booleanStatic;
    public static byte byteStatic;
    public static short shortStatic;
    public static char charStatic;
    public static int intStatic;
    public static long longStatic;
    public static float floatStatic;
    public static double doubleStatic;
    public static volatile int volatileStatic;

    public static boolean[] booleanArray;
    public static byte[] byteArray;
    public static short[] shortArray;
    public static char[] charArray;
    public static int[] intArray;
    public static long[] longArray;
    public static float[] floatArray;
    public static double[] doubleArray;
    public static int[][] grid;

    /** The length of the rows. A twin is a copy of its row, or the row itself. */
    public static int size;
    /** Bounds that stay three elements clear of the ends of a row, unless the call is wild. */
    public static int from, to;
    /** Where a counter may start. In a wild call, it is near an extreme. */
    public static int base;
    public static long longBase;
    public static byte[] byteRow, byteTwin;
    public static short[] shortRow, shortTwin;
    public static char[] charRow, charTwin;
    public static int[] intRow, intTwin;
    public static long[] longRow, longTwin;
    public static float[] floatRow, floatTwin;
    public static double[] doubleRow, doubleTwin;

    /** Positions within every text and row. In a wild call they may be negative, extreme or near an end. */
    public static int edge, brink;
    /** A small length, which may be negative in a wild call. */
    public static int slight;
    /** A small length, or in a wild call more than the VM allows an array. */
    public static int vast;
    /** Limits for a counter. In a wild call they may be extreme. */
    public static int limit;
    public static long longLimit;
    /** The row of ints, as the compiler does not know it to be. */
    public static Object someRow;
    public static int[] madeArray;
    /** A code point to search for. */
    public static int letter;

    /** What the three subjects are, as types.grammar describes. */
    public static int tag;
    /** For each trip of the main loop, the tag or zero. */
    public static int[] tags;
    public static Object subject, primitives;
    public static Object[] subjects;
    public static Solo solo = new Solo.Only();

    public static String text, needle;
    public static Node root;
    public static volatile Node volatileNode;
    public static Node[] nodeArray;
    public static Shape[] shapes;
    public static Object[] anyArray;

    protected Program() {
        super(9, root);
    }

    public static Op adder(int step) {
        return x -> x + step;
    }

    public static Op chain(Op first, Op second) {
        return x -> second.on(first.on(x));
    }

    /** An instance of one of the program's own classes, or null if it has none. The kinds are 1 to 4. */
    public Object specimen(int kind) {
        return null;
    }

    /** Calls the program's methods otherwise than {@code test} does. */
    public void others(int a) {}

    /** Updates a mailbox {@code n} times, while another thread does the same. */
    public void race(Mailbox mailbox, int n) {}

    /** Allocates {@code n} objects and keeps them, or as many as fit. */
    public long starve(int n, int a) {
        return 0;
    }

    /** Runs the program's main loop {@code n} times. */
    public abstract long test(int n, int a, int b, long c, float f, double d, Node node, Object any, int[] ints);
}
