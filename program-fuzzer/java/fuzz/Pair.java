package fuzz;

/** A small object with small methods, which escape analysis can take apart. */
public final class Pair implements Cloneable {
    public int x;
    public long y;
    public byte narrow;
    public double real;
    public Pair link;

    public Pair(int x, long y) {
        this.x = x;
        this.y = y;
    }

    public Pair plus(Pair other) {
        return new Pair(x + other.x, y + other.y);
    }

    public Pair linked(Pair next) {
        link = next;
        return this;
    }

    public Pair linkOrSelf() {
        return link == null ? this : link;
    }

    public synchronized int add(int step) {
        return x += step;
    }

    public long sum() {
        return x + 3 * y + 5 * narrow + (long) real + (link == null ? 0 : link.x);
    }

    public Pair copy() {
        try {
            return (Pair) clone();
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }
}
