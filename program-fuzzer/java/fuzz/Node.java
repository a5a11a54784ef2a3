package fuzz;

/** An object with a field of every type, and the root of the class hierarchy that programs use. */
public class Node {
    public final int id;
    public boolean booleanField;
    public byte byteField;
    public short shortField;
    public char charField;
    public int intField, intMate;
    public long longField;
    public float floatField;
    public double doubleField;
    public volatile int intVolatile;
    public volatile long longVolatile;
    public volatile double doubleVolatile;
    public Node next;
    public Object any;

    public Node(int id, Node next) {
        this.id = id;
        this.intField = id ^ 5;
        this.next = next;
        this.any = next;
    }

    public int apply(int x) {
        return x + id;
    }

    public final synchronized int bump(int x) {
        return intField += x;
    }

    /** Has more arguments of each register class than there are argument registers. */
    public long spread(int a, long b, float c, double d, byte e, Node f, int g, char h, long i, short j, Object k,
            float l, double m, float n, double o, float p, double q, float r, double s, boolean t) {
        long integers = a + 3 * b + 5 * e + 7 * g + 11 * h + 13 * i + 17 * j + (t ? 19 : 0);
        long floats = (long) c + 3 * (long) d + 5 * (long) l + 7 * (long) m + (long) (n * o) + 11 * (long) p
                + 13 * (long) q + 17 * (long) r + 19 * (long) s;
        return integers + 23 * floats + (f == null ? 0 : f.id) + (k == f ? 29 : 0);
    }
}
