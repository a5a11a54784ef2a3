/** One method for each thing that a remark can say. */
public class Decisions {
    int[] table;
    int scale;
    Object kept;

    native void opaque(Object any);

    int invariant(int n) {
        int sum = 0;
        for (int i = 0; i != n; i += n & 3) {
            sum ^= scale * i;
        }
        return sum;
    }

    int reloaded(int n) {
        int sum = 0;
        for (int i = 0; i < n; i++) {
            sum += table[i];
            opaque(null);
        }
        return sum;
    }

    int objects(int a) {
        int[] pair = {a, a + 1};
        synchronized (pair) {
            kept = new Object();
        }
        synchronized (this) {
            opaque(new int[a & 7]);
        }
        return pair[0] + pair[1];
    }

    int outer() {
        return middle() + 1;
    }

    private int middle() {
        opaque(null);
        return inner();
    }

    private int inner() {
        return table.length;
    }
}
