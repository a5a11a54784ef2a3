package objects;

import harness.Program;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Calls with one, two and five receiver classes, through an interface, a superclass and a visitor. */
public final class Shapes implements Program {
    interface Visitor {
        int round(Shape shape);

        int polygon(Polygon polygon);
    }

    interface Shape {
        double area();

        int accept(Visitor visitor);
    }

    abstract static class Polygon implements Shape {
        abstract int corners();

        @Override
        public int accept(Visitor visitor) {
            return visitor.polygon(this);
        }
    }

    record Circle(double radius) implements Shape {
        @Override
        public double area() {
            return Math.PI * radius * radius;
        }

        @Override
        public int accept(Visitor visitor) {
            return visitor.round(this);
        }
    }

    record Ring(Circle outer, Circle inner) implements Shape {
        @Override
        public double area() {
            return outer.area() - inner.area();
        }

        @Override
        public int accept(Visitor visitor) {
            return outer.accept(visitor) + inner.accept(visitor);
        }
    }

    static class Rectangle extends Polygon {
        private final double width;
        private final double height;

        Rectangle(double width, double height) {
            this.width = width;
            this.height = height;
        }

        @Override
        public double area() {
            return width * height;
        }

        @Override
        int corners() {
            return 4;
        }
    }

    static class Square extends Rectangle {
        Square(double side) {
            super(side, side);
        }
    }

    static class Triangle extends Polygon {
        private final double base;
        private final double height;

        Triangle(double base, double height) {
            this.base = base;
            this.height = height;
        }

        @Override
        public double area() {
            return base * height / 2;
        }

        @Override
        int corners() {
            return 3;
        }
    }

    static final class StrokeCounter implements Visitor {
        @Override
        public int round(Shape shape) {
            return 1;
        }

        @Override
        public int polygon(Polygon polygon) {
            return polygon.corners();
        }
    }

    private final List<Shape> dots = new ArrayList<>();
    private final List<Polygon> tiles = new ArrayList<>();
    private final List<Shape> drawing = new ArrayList<>();

    public Shapes() {
        Random random = new Random(1);
        for (int i = 0; i < 500; i++) {
            double a = 1 + random.nextInt(20);
            double b = 1 + random.nextInt(20);
            dots.add(new Circle(a));
            tiles.add(random.nextBoolean() ? new Rectangle(a, b) : new Triangle(a, b));
            drawing.add(switch (random.nextInt(8)) {
                case 0, 1, 2 -> new Rectangle(a, b);
                case 3, 4 -> new Circle(a);
                case 5 -> new Triangle(a, b);
                case 6 -> new Square(a);
                default -> new Ring(new Circle(a + b), new Circle(a));
            });
        }
    }

    @Override
    public long run() {
        double ink = 0;
        for (Shape dot : dots) {
            ink += dot.area();
        }
        for (Polygon tile : tiles) {
            ink += tile.area() / tile.corners();
        }
        Visitor counter = new StrokeCounter();
        int strokes = 0;
        for (Shape shape : drawing) {
            ink += shape.area();
            strokes += shape.accept(counter);
            if (shape instanceof Rectangle rectangle && rectangle.width > rectangle.height) {
                strokes++;
            }
        }
        return (long) ink * 31 + strokes;
    }
}
