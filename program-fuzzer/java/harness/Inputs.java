package harness;

import fuzz.*;
import java.lang.reflect.Array;

/** The state and arguments of one round of calls. Tame ones pass most checks, and wild ones fail many. */
final class Inputs {
    private static final long[] INTEGERS = {
        0, 1, -1, 2, 7, -8, 31, 64, 127, -128, 255, 65535, -32768, Integer.MAX_VALUE, Integer.MIN_VALUE,
        Integer.MAX_VALUE - 1, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE, 0x123456789abcdefL,
    };
    private static final double[] REALS = {
        0.0, -0.0, 1.0, -1.5, 0.1, 3e9, -1e19, 1e-40, Double.MIN_VALUE, Double.MAX_VALUE, Float.MAX_VALUE,
        Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY,
    };
    /** The first three are tame. */
    private static final String[] TEXTS = {
        "a sea of nodes", "the quick brown fox jumps over it", "\u03a3ea \u00f8f \ud83c\udf0a n\u0100des", "", "", "o", "\u0100",
        "a sea of nodez", "sixteen letters\u00f8", "the quick brown fox jumps over it, and over a sea of nodes as well",
    };
    private static final String[] NEEDLES = {"o", "nodes", "\u0100des", "a sea of nodes"};
    private static final int[] LETTERS = {'o', 's', 'x', 0x100, 0, 1, 0xf8, 0xff, 0x16f, 0xd83c, 0x1f30a, -1};

    private static final int MOST_TRIPS = 8;

    final Node[] nodes;
    private boolean wild;
    private long seed;

    /** Replaces all the static state of Program. */
    Inputs(long seed, boolean wild) {
        this.seed = seed;
        this.wild = wild;
        Node last = new Leaf(1, null);
        Node knot = new Knot(2, last);
        Node twig = new Twig(3, knot);
        Node first = new Leaf(4, twig);
        last.next = seldom() ? null : first;
        last.any = twig;
        nodes = new Node[] {first, last, twig, knot, new Node(5, first)};
        Program.root = first;
        Program.volatileNode = twig;
        Program.nodeArray = new Node[] {first, last, twig, knot, nodes[4], first, last, seldom() ? null : twig, first, last};
        Program.anyArray = new Object[] {first, last, twig, first, last, knot, first, last, twig, first};
        Shape leaf = (Shape) first;
        Shape other = (Shape) (wild ? knot : last);
        Program.shapes = new Shape[] {leaf, other, leaf, (Shape) twig, other, leaf, leaf, other, leaf, leaf};
        resetScalars();
        resetArrays();
        resetRows();
    }

    /** Calls the program once, with the next arguments. Once calmed, they stay tame. */
    long call(Program program, int trips, boolean calm) {
        wild &= !calm;
        draw(program);
        Node node = seldom() ? null : nodes[below(wild ? 5 : 2)];
        Object any = seldom() ? stranger() : nodes[below(wild ? 5 : 2)];
        int[] ints = seldom() ? (below(2) == 0 ? null : new int[below(4)]) : Program.intArray;
        return program.test(trips, (int) integer(), (int) integer(), integer(), (float) real(), real(), node, any, ints);
    }

    void callOthers(Program program) {
        draw(program);
        program.others((int) integer());
    }

    /** Sets the static state that changes from call to call. */
    private void draw(Program program) {
        Program.from = seldom() ? (int) integer() : 3 + below(4);
        Program.to = seldom() ? (int) integer() : Program.size - 3 + (seldom() ? 2 + below(3) : -below(4));
        if (wild && below(6) == 0) {
            Program.to = Program.from;
        }
        Program.limit = wild && below(3) == 0 ? Integer.MIN_VALUE + below(3) : 25 + below(60);
        Program.longLimit = wild && below(3) == 0 ? Long.MIN_VALUE + below(3) : 25 + below(60);
        Program.someRow = Program.intRow;
        Program.base = !wild ? below(100) : below(2) == 0 ? Integer.MAX_VALUE - Program.size + below(3) : (int) integer();
        Program.longBase = wild && below(2) == 0 ? Long.MAX_VALUE - Program.size + below(3) : integer();
        Program.mask = seldom() ? (below(2) == 0 ? 15 : -1) : 7;
        Program.odd = seldom() ? 0 : 1;
        Program.floor = seldom() ? -2 : 8;
        Program.rare = wild && below(3) == 0;
        Program.text = seldom() && below(2) == 0 ? null : TEXTS[below(wild ? TEXTS.length : 3)];
        Program.needle = wild && below(2) == 0 ? TEXTS[below(TEXTS.length)] : NEEDLES[below(NEEDLES.length)];
        Program.letter = LETTERS[below(wild ? LETTERS.length : 4)];
        Program.edge = position(0);
        Program.brink = position(3);
        Program.slight = wild && below(2) == 0 ? -1 - below(2) * below(1 << 30) : below(9);
        Program.vast = wild && below(3) == 0 ? Integer.MAX_VALUE : 3;
        Program.tag = below(wild ? 2 : 5) == 0 ? 0 : 1 + below(2);
        Program.tags = new int[MOST_TRIPS];
        for (int trip = 0; trip < MOST_TRIPS; trip++) {
            Program.tags[trip] = below(6) == 0 ? 0 : Program.tag;
        }
        drawSubjects(program);
    }

    /** The tag is true of them, except in a few wild calls. */
    private void drawSubjects(Program program) {
        boolean isTrue = Program.tag != 0 && !seldom();
        int kind = isTrue ? Program.tag : wild && below(4) != 0 ? 3 : 1 + below(2);
        Object subject = program.specimen(kind);
        if (subject == null) {
            return;
        }
        Object[] subjects = (Object[]) Array.newInstance(subject.getClass(), 2);
        subjects[0] = program.specimen(kind);
        subjects[1] = seldom() ? null : subject;
        if (kind == 1 && wild && below(4) == 0) {
            subjects[0] = subject = program.specimen(4);
        }
        Program.subject = !isTrue && seldom() ? stranger() : subject;
        Program.subjects = !isTrue && seldom() ? new Object[] {"text", subject} : subjects;
        Program.primitives = kind != 3 ? Program.intArray : seldom() ? stranger() : subject;
    }

    private int position(int least) {
        if (!wild || below(3) == 0) {
            return least + below(4);
        }
        int end = below(2) == 0 || Program.text == null ? Program.size : Program.text.length();
        return switch (below(5)) {
            case 0 -> end - 1 + below(3);
            case 1 -> -1 - below(2);
            case 2 -> below(end + 1);
            case 3 -> Integer.MIN_VALUE + below(1 << 30);
            default -> (int) integer();
        };
    }

    private void resetScalars() {
        long bits = next();
        Program.booleanStatic = bits < 0;
        Program.byteStatic = (byte) bits;
        Program.shortStatic = (short) bits;
        Program.charStatic = (char) bits;
        Program.intStatic = (int) integer();
        Program.volatileStatic = 3;
        Program.longStatic = integer();
        Program.floatStatic = (float) real();
        Program.doubleStatic = real();
    }

    private void resetArrays() {
        int length = 10;
        boolean[] booleans = Program.booleanArray = new boolean[length];
        byte[] bytes = Program.byteArray = new byte[length];
        short[] shorts = Program.shortArray = new short[length];
        char[] chars = Program.charArray = new char[length];
        int[] ints = Program.intArray = new int[length];
        long[] longs = Program.longArray = new long[length];
        float[] floats = Program.floatArray = new float[length];
        double[] doubles = Program.doubleArray = new double[length];
        for (int i = 0; i < length; i++) {
            long bits = wild ? integer() : next();
            booleans[i] = (bits & 1) != 0;
            bytes[i] = (byte) bits;
            shorts[i] = (short) bits;
            chars[i] = (char) bits;
            Program.TABLE[i] = ints[i] = (int) bits;
            longs[i] = bits;
            floats[i] = (float) (doubles[i] = real());
        }
        int[] row = ints.clone();
        Program.grid = new int[][] {row, ints, row, seldom() ? null : row, row, row, row, seldom() ? new int[1] : row, row, row};
    }

    private void resetRows() {
        int size = Program.size = wild ? below(48) : 12 + below(36);
        Program.byteRow = new byte[size];
        Program.shortRow = new short[size];
        Program.charRow = new char[size];
        Program.intRow = new int[size];
        Program.longRow = new long[size];
        Program.floatRow = new float[size];
        Program.doubleRow = new double[size];
        for (int i = 0; i < size; i++) {
            long bits = seldom() ? integer() : next();
            Program.byteRow[i] = (byte) bits;
            Program.shortRow[i] = (short) bits;
            Program.charRow[i] = (char) bits;
            Program.intRow[i] = (int) bits;
            Program.longRow[i] = bits;
            Program.floatRow[i] = (float) (Program.doubleRow[i] = seldom() ? real() : (bits >> 40) / 7.0);
        }
        boolean overlap = below(3) == 0;
        Program.byteTwin = overlap ? Program.byteRow : Program.byteRow.clone();
        Program.shortTwin = overlap ? Program.shortRow : Program.shortRow.clone();
        Program.charTwin = overlap ? Program.charRow : Program.charRow.clone();
        Program.intTwin = overlap ? Program.intRow : Program.intRow.clone();
        Program.longTwin = overlap ? Program.longRow : Program.longRow.clone();
        Program.floatTwin = overlap ? Program.floatRow : Program.floatRow.clone();
        Program.doubleTwin = overlap ? Program.doubleRow : Program.doubleRow.clone();
    }

    private Object stranger() {
        Object[] strangers = {null, "text", 1000, Program.intArray, Program.grid, Program.nodeArray, new Leaf[9]};
        return strangers[below(strangers.length)];
    }

    private long integer() {
        return !wild ? below(100) : below(4) == 0 ? next() : INTEGERS[below(INTEGERS.length)];
    }

    private double real() {
        return wild && below(2) == 0 ? REALS[below(REALS.length)] : below(1000) / 8.0 - 20;
    }

    private boolean seldom() {
        return wild && below(8) == 0;
    }

    private int below(int bound) {
        seed = seed * 6364136223846793005L + 1442695040888963407L;
        return (int) (seed >>> 33) % bound;
    }

    private long next() {
        return Checksum.mix(below(2), seed);
    }
}
