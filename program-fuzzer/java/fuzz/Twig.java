package fuzz;

public final class Twig extends Leaf {
    public Twig(int id, Node next) {
        super(id, next);
    }

    @Override
    public int apply(int x) {
        return super.apply(x) + byteField++;
    }
}
