package fuzz;

/** Inherits the default method of Shape, which its sibling overrides. */
public class Leaf extends Node implements Shape {
    public Leaf(int id, Node next) {
        super(id, next);
    }

    @Override
    public int apply(int x) {
        return x * 3 - intField;
    }

    @Override
    public int area(int x) {
        return x ^ id;
    }
}
