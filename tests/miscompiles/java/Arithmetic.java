// Narrow types, signed zeros and folds at the edges of a range.
package cases;

class NarrowStoresTruncate extends Case {
    void run() {
        for (String name : new String[] {"fields", "elements", "results"}) {
            warm(name, new Narrow(), 1);
            for (int x : new int[] {2, 3, 256, 0x1_8080, -1, MIN}) call(name, new Narrow(), x);
        }
    }
}

class MaskedByteComparesAtItsOwnWidth extends Case {
    static int compare(byte[] a) {
        return ((a[0] & 0xff) == 0x80 ? 1 : 0) + ((byte) (a[0] & 0xff) == -128 ? 2 : 0) + ((a[0] & 0x80) > 0 ? 4 : 0)
                + ((byte) (a[0] & 0x80) < 0 ? 8 : 0) + ((a[0] & 0xff) == -1 ? 16 : 0) + ((char) a[0] > 255 ? 32 : 0)
                + ((a[0] & 0x180) == 0x180 ? 64 : 0);
    }

    void run() {
        for (int x : new int[] {0, 127, -128, -1}) call("compare", new byte[] {(byte) x});
    }
}

class SubtractingFromZeroTwiceLosesTheSign extends Case {
    static double wide(double x) {
        return 0.0 - (0.0 - x);
    }

    static float narrow(float x) {
        return 0.0f - (0.0f - x);
    }

    void run() {
        for (double x : new double[] {-0.0, 0.0, 1.5, Double.NaN}) {
            call("wide", x);
            call("narrow", (float) x);
        }
    }
}

class NegatedDifferenceIsNegativeZero extends Case {
    static double wide(double x, double y) {
        return -(x - y);
    }

    static float narrow(float x, float y) {
        return -(x * y - y);
    }

    void run() {
        for (double y : new double[] {1.0, 0.0, -0.0}) {
            call("wide", 1.0, y);
            call("narrow", 1.0f, (float) y);
        }
    }
}

class ConstantsAreInternedByTheirBits extends Case {
    static final double FIRST = Double.longBitsToDouble(0x7ff8000000000001L);
    static final double SECOND = Double.longBitsToDouble(0x7ff8000000000002L);

    static double[] zeros(float[] floats) {
        double[] doubles = new double[5];
        for (int i = 0; i < 4; i++) doubles[i] = floats[i] = -0.0f;
        doubles[4] = floats[4] = 0.0f;
        return doubles;
    }

    static long[] payloads(double[] cells, boolean flag) {
        cells[0] = FIRST;
        cells[1] = SECOND;
        cells[2] = flag ? FIRST : SECOND;
        opaque();
        long[] bits = new long[3];
        for (int i = 0; i < 3; i++) bits[i] = Double.doubleToRawLongBits(cells[i]);
        return bits;
    }

    void run() {
        warm("zeros", new float[5]);
        call("zeros", new float[5]);
        warm("payloads", new double[3], true);
        call("payloads", new double[3], true);
        call("payloads", new double[3], false);
    }
}

class PowerOfOneHalfIsNoSquareRoot extends Case {
    static double root(double x) {
        return Math.pow(x, 0.5);
    }

    void run() {
        warm("root", 4.0);
        for (double x : new double[] {-0.0, 0.0, Double.NEGATIVE_INFINITY, -1, 2}) call("root", x);
    }
}

class ShiftsAndRotationsFoldExactly extends Case {
    static long[] fold(long x, int n) {
        return new long[] {
            (x + x) << 63, (x << 1) << 63, (x >>> 32) >>> 32, (x >> 40) >> 40, ((int) x << 16) << 16, ((int) x * 2) << 31,
            Integer.rotateLeft(-2, 4), Integer.rotateRight(MIN, 31), Long.rotateRight(-256L, 4), Integer.rotateLeft(-2, n),
            (int) x << n | (int) x >>> -n, (int) x << 5 | (int) x >> 27, x << n ^ x >>> -n,
        };
    }

    void run() {
        warm("fold", 1L, 1);
        for (long x : new long[] {1, -1, Long.MIN_VALUE, 0x1234_5678_9abc_def1L}) {
            for (int n : new int[] {0, 7, 32, 64}) call("fold", x, n);
        }
    }
}

class RemainderByAConstant extends Case {
    static long[] divide(long x) {
        int y = (int) x;
        return new long[] {
            x % 3, x % 7, x % 255, x % 0x7fff_ffffL, x % 0xffff_ffffL, x % 0x1_ffff_ffffL, x % Long.MAX_VALUE, x % -7,
            x % Long.MIN_VALUE, x % 8, x / 7, x / -8, x / -1, x / Long.MIN_VALUE, x / 0xffff_ffffL,
            y % 7, y % 65535, y % MAX, y % MIN, y % -1, y / 7, y / -3, y / 16, y / MIN,
        };
    }

    void run() {
        for (long x : new long[] {0, 6, 7, MAX, 0xffff_ffffL, 0x1_ffff_fffeL, 1L << 31, Long.MAX_VALUE, Long.MIN_VALUE}) {
            call("divide", x);
            call("divide", -x);
        }
    }
}

class LengthSaysNothingOfOtherPaths extends Case {
    static int[] kept;
    static int sum;

    static int half(int n, boolean allocates) {
        if (allocates) {
            kept = new int[n];
            for (int i = 0; i < n; i++) sum += i;
            return kept.length >> 1;
        }
        return (n >> 1) < 0 ? -1 : 1;
    }

    void run() {
        warm("half", 6, true);
        warm("half", 6, false);
        call("half", -4, false);
    }
}

class LengthKeepsATableLoadInRange extends Case {
    static final int[] TABLE = {1, 2, 3, 4};
    static int[] kept;
    static int total;

    static int look(int size, int[] ways) {
        int sum = 0;
        for (int way : ways) {
            if (way == 0) continue;
            kept = new int[size];
            for (int i = 0; i < way; i++) total += i;
            sum += TABLE[Math.min(kept.length, 3)];
        }
        return sum;
    }

    void run() {
        warm("look", 2, new int[] {0, 1, 1, 1, 1, 1});
        call("look", -1, new int[6]);
        call("look", -2_000_000_000, new int[6]);
    }
}
