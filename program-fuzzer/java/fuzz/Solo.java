package fuzz;

/** An abstract class with one subclass, so that the hierarchy alone gives the class of its instances. */
public abstract class Solo implements Cloneable {
    public abstract int size();

    public Solo copy() {
        try {
            return (Solo) clone();
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    public static class Only extends Solo {
        public int side = 3;

        @Override
        public int size() {
            return side * side;
        }
    }
}
