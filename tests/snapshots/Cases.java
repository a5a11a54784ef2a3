/** The methods behind snapshots/. None uses the class library, so no snapshot depends on the JDK's version. */
public class Cases {
    static class Point {
        int x;
        int y;

        int x() {
            return x;
        }
    }

    static final class Cell {
        int value;
        Cell next;
    }

    static int left;
    static int right;

    static int sum(int[] array) {
        int sum = 0;
        for (int i = 0; i < array.length; i++) {
            sum += array[i];
        }
        return sum;
    }

    static Object nullBecomesAClass(Cell cell) {
        Cell last = null;
        for (; cell != null; cell = cell.next) {
            last = cell;
        }
        return last;
    }

    static long nest(int rows, int columns) {
        long total = 0;
        for (int row = 0; row < rows; row++) {
            for (int column = 0; column < columns; column++) {
                total += row;
            }
        }
        return total;
    }

    static int handler(int a, int b) {
        try {
            return a / b;
        } catch (ArithmeticException e) {
            return a;
        }
    }

    static int diamond(int a, int b, boolean flag) {
        int same = a + b;
        int differs = a;
        if (flag) {
            same = b + a;
            differs = b;
        }
        return same * differs;
    }

    static int slices(Point point, int value) {
        point.x = value;
        point.y = 1;
        return point.x;
    }

    static synchronized int lockedCountdown(int n) {
        while (n > 0) {
            n -= 3;
        }
        return n;
    }

    static int storesOnlyY(Point point, int n) {
        int x = point.x;
        do {
            point.y = n;
        } while (--n > 0);
        return point.x - x;
    }

    static int callsOnAKnownObject(int x) {
        Cell cell = new Cell();
        Point point = new Point();
        do {
            point = cell == null ? null : point;
        } while (--x > 0);
        return point.x();
    }

    static int staysOne(int n) {
        int one = 1;
        do {
            one = 2 - one;
        } while (--n > 0);
        return one;
    }

    static int impliedTest(int a) {
        if (a > 10) {
            return a > 5 ? 1 : 2;
        }
        return 3;
    }

    static void testedFlag(int a) {
        int kind = 1;
        if (a < 0) {
            left = a;
            kind = 2;
        }
        if (kind == 2) {
            right = a;
        }
    }

    static int temporary(int a, int b) {
        Point point = new Point();
        point.x = a;
        point.y = b;
        return point.x * point.y;
    }

    static synchronized void bump(Cell cell) {
        cell.value++;
    }

    static void bumpTwice(Cell cell) {
        bump(cell);
        bump(cell);
    }

    static int storedOnBothPaths(Point point, boolean flag) {
        point.y = 0;
        if (flag) {
            point.x = 1;
        } else {
            point.x = 2;
        }
        return point.x;
    }

    static int choice(int a, int b, int c) {
        return a < b ? c : 7;
    }

    static void testedThroughAField(int a) {
        Cell cell = new Cell();
        cell.value = a;
        isDone();
        if (a > 10) {
            left = a;
            if (cell.value > 5) {
                right = a;
            }
        }
    }

    static int lengthOfLatin1(int bytes, int coder) {
        int length = bytes >> coder;
        return coder == 0 ? length : -1;
    }

    static void flagInAField(int a) {
        Cell cell = new Cell();
        if (a > 10) {
            left = a;
            cell.value = 1;
        }
        if (cell.value != 0) {
            right = a;
        }
    }

    static int productAfterALoop(int[] array, int a) {
        for (int i = 0; ; i++) {
            int product = array[i] * a;
            if (array[i] == 1) {
                return product;
            }
            if (array[i] == 7) {
                return product + 1;
            }
        }
    }

    static final class Pair {
        Object first;
        Object second;
    }

    static void clears(Pair pair) {
        pair.first = null;
        pair.second = null;
    }

    static int kindOf(Object object) {
        if (object == null) {
            return 0;
        }
        return object instanceof Cell ? left : object instanceof int[] ? right : 3;
    }

    static int invariant(Point point, int n) {
        int sum = 0;
        do {
            sum += point.x;
        } while (--n > 0);
        return sum;
    }

    static int threeTrips(int x) {
        for (int i = 0; i < 3; i++) {
            x = x * x + i;
        }
        return x;
    }

    static int eitherWay(int x, boolean adds) {
        do {
            x = adds ? x + 7 : x * 3;
        } while (x < 1000);
        return x;
    }

    static int sumOfRange(int[] array, int from, int to) {
        int sum = 0;
        for (int i = from; i < to; i++) {
            sum += array[i];
        }
        return sum;
    }

    static void accumulates(Point point) {
        for (int i = 0; i < 100; i++) {
            point.x += i;
        }
    }

    static void fills(long[] array, long value) {
        for (int i = 0; i < array.length; i++) {
            array[i] = value;
        }
    }

    static int scrambles(int x, byte n) {
        for (int i = 0; i < n; i++) {
            x *= x;
        }
        return x;
    }

    static void isDigit(int c) {
        if (c >= '0' && c <= '9') {
            isDone();
        }
    }

    static int isBetween(int x, int low, int high) {
        return x >= low && x < high ? x : low;
    }

    static native boolean isDone();

    static void callsEachTime(int n) {
        do {
            isDone();
            n = n * 3 + 1;
        } while (n != 0);
    }

    static int unusedCounter(int n) {
        int steps = 0;
        do {
            steps++;
        } while ((n >>= 1) > 0);
        return steps * 0;
    }

    static int neighbours(int[] array, int i) {
        return array[i + 1] + array[i] + array[i + 2];
    }

    static int bigEndian(byte[] bytes, int i) {
        return bytes[i] << 8 | bytes[i + 1] & 0xff;
    }

    static void scales(float[] point, float by) {
        point[0] *= by;
        point[1] *= by;
        point[2] *= by;
        point[3] *= by;
    }

    static Cell second(Cell cell) {
        return cell.next.next;
    }

    static long addressing(long[] array, int i) {
        return array[i] * 5 + 100;
    }

    record Link(Link next) {}

    static Link longChain() {
        Link link = new Link(null);
        link = new Link(link); link = new Link(link); link = new Link(link); link = new Link(link);
        link = new Link(link); link = new Link(link); link = new Link(link); link = new Link(link);
        link = new Link(link); link = new Link(link); link = new Link(link); link = new Link(link);
        link = new Link(link); link = new Link(link); link = new Link(link); link = new Link(link);
        link = new Link(link); link = new Link(link); link = new Link(link); link = new Link(link);
        link = new Link(link); link = new Link(link); link = new Link(link); link = new Link(link);
        return link;
    }

    static int neverChanges(int x, int n) {
        int before = x;
        do {
            x |= 0;
        } while (--n > x);
        return x - before;
    }
}
