package fuzz;

/** Its methods throw on wild inputs, so that exceptions cross calls. */
public final class Knot extends Node implements Shape {
    public Knot(int id, Node next) {
        super(id, next);
    }

    @Override
    public int apply(int x) {
        return id / (x & 2 | Program.odd);
    }

    @Override
    public int area(int x) {
        return next.id - x;
    }

    @Override
    public synchronized int twice(int x) {
        return Program.TABLE[x & Program.mask];
    }
}
