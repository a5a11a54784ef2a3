// What AArch64 can encode, and how it orders memory.
package cases;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;

class InputsAndLiveRegistersSurvive extends Case {
    static long count(long x) {
        return Integer.bitCount((int) x) + x + Long.bitCount(x) * x;
    }

    static double floats(double x, byte[] left, byte[] right, String text) {
        double a = x + 1, b = a * x, c = b - a, d = c * b, e = d + c, f = e * x, g = f - e, h = g / a;
        double i = h + b, j = i * c, k = j - d, l = k / e, m = l + f, n = m * x, o = n - g, p = o + h;
        int order = (Arrays.equals(left, right) ? 1 : 0) + Arrays.mismatch(left, right) + text.compareTo("nodes");
        return order % x + a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p;
    }

    void run() {
        warm("count", 1L);
        for (long x : new long[] {-1, 0xfedc_ba98_0000_0001L}) call("count", x);
        byte[] left = new byte[99], right = new byte[99];
        warm("floats", 1.5, left, right, "node");
        call("floats", 0.75, left, right, "node");
        right[90] = 1;
        call("floats", 0.75, left, right, "nodes of a sea");
    }
}

class LargeImmediatesAreNotTruncated extends Case {
    static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

    static long offsets(byte[] bytes, long[] longs) {
        return (long) LONGS.get(bytes, 245) ^ (long) LONGS.get(bytes, 4099) ^ bytes[4080] ^ longs[4094] ^ longs[5000];
    }

    static long far(int seed) {
        byte[] bytes = new byte[4200];
        long[] longs = new long[5001];
        for (int i = 0; i < bytes.length; i++) bytes[i] = (byte) (i * seed >> 3);
        longs[4094] = 1L << 40;
        longs[5000] = 1L << 50;
        return offsets(bytes, longs);
    }

    static int compare(long x) {
        return (x > 4095 ? 1 : 0) + (x > 4097 ? 2 : 0) + (x == 0x100_0001 ? 4 : 0) + (x < -0xfff001 ? 8 : 0)
                + ((int) x == MIN ? 16 : 0) + (x >= 1L << 32 ? 32 : 0) + (x == Long.MIN_VALUE ? 64 : 0)
                + (x + 0x1_0000_1000L < 0 ? 128 : 0);
    }

    void run() {
        warm("offsets", new byte[4200], new long[5001]);
        far(1);
        call("far", 37);
        for (long x : new long[] {1, 4096, 4098, 0x100_0001, -0xfff002, MIN, 1L << 32, Long.MIN_VALUE}) call("compare", x);
        for (String name : new String[] {"spill600", "spill4200"}) {
            interpret(name, 3L);
            call(name, 0x9e37_79b9_7f4a_7c15L);
        }
    }
}

class BitTestReachesFarCode extends Case {
    void run() {
        warm("skip", 5, 3);
        interpret("skip", 1, 3);
        call("skip", 5, 7);
        call("skip", 3, 7);
    }
}

class VolatilesAreOrderedAgainstOtherTiers extends Case {
    static volatile int mine;
    static volatile int theirs;

    static void write(int x) {
        mine = x;
    }

    static int read() {
        return theirs;
    }

    void run() {
        warm("write", 1);
        warm("read");
        call("write", 2);
        theirs = mine + 1;
        call("read");
    }
}

class FinalFieldsPrecedePublication extends Case {
    static final class Box {
        final short value;

        Box(int value) {
            this.value = (short) value;
        }
    }

    static Box shared;

    static void publish(int x) {
        shared = new Box(x);
    }

    static int publishLate(int x) {
        Box box = new Box(x);
        if (x > 0) shared = box;
        return box.value;
    }

    void run() {
        warm("publish", 1);
        warm("publishLate", 1);
        warm("publishLate", -1);
        call("publish", 2);
        show(shared.value);
        call("publishLate", 3);
        call("publishLate", -3);
        show(shared.value);
    }
}

class PairedLoadFollowsAPairedStore extends Case {
    static final class Point {
        int x, y;
    }

    static int move(Point to, Point from, int x) {
        if (to == null || from == null) return 0;
        to.x = x;
        to.y = from.y + 1;
        return from.x;
    }

    void run() {
        Point point = new Point();
        warm("move", null, point, 1);
        warm("move", point, null, 1);
        warm("move", point, point, 1);
        call("move", point, point, -7);
    }
}

class MaskedByteIsTestedInTwoBlocks extends Case {
    static int sum;

    static int twice(byte[] bytes, int trips) {
        boolean isZero = (bytes[0] & 0xff) == 0;
        if (isZero) sum = 1;
        for (int i = 0; i < trips; i++) sum += i;
        if (isZero) sum = 3;
        return sum;
    }

    void run() {
        for (byte first : new byte[] {0, -1}) warm("twice", new byte[] {first}, 2);
        for (byte first : new byte[] {0, -1}) call("twice", new byte[] {first}, 2);
    }
}
