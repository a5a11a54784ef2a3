package objects;

import harness.Program;
import java.util.List;

/** A ray tracer over immutable vectors: small objects that rarely outlive an expression. */
public final class Rays implements Program {
    record Vector(double x, double y, double z) {
        static final Vector ZERO = new Vector(0, 0, 0);

        Vector plus(Vector other) {
            return new Vector(x + other.x, y + other.y, z + other.z);
        }

        Vector minus(Vector other) {
            return new Vector(x - other.x, y - other.y, z - other.z);
        }

        Vector times(double factor) {
            return new Vector(x * factor, y * factor, z * factor);
        }

        double dot(Vector other) {
            return x * other.x + y * other.y + z * other.z;
        }

        Vector unit() {
            return times(1 / Math.sqrt(dot(this)));
        }
    }

    record Ray(Vector origin, Vector direction) {
        Vector at(double distance) {
            return origin.plus(direction.times(distance));
        }
    }

    record Hit(Sphere sphere, double distance) {}

    record Sphere(Vector centre, double radius, Vector colour, double shine) {
        Hit intersect(Ray ray) {
            Vector offset = centre.minus(ray.origin());
            double along = offset.dot(ray.direction());
            double square = radius * radius - offset.dot(offset) + along * along;
            if (square < 0) {
                return null;
            }
            double distance = along - Math.sqrt(square);
            return distance > 1e-6 ? new Hit(this, distance) : null;
        }
    }

    private final int side = 12;
    private final Vector light = new Vector(-4, 8, 0);
    private final List<Sphere> scene = List.of(
            new Sphere(new Vector(0, -101, 5), 100, new Vector(0.6, 0.6, 0.6), 0),
            new Sphere(new Vector(0, 0, 5), 1, new Vector(0.9, 0.2, 0.2), 0.5),
            new Sphere(new Vector(-1.8, 0.2, 6), 1.1, new Vector(0.2, 0.9, 0.2), 0.3),
            new Sphere(new Vector(1.4, -0.4, 4), 0.6, new Vector(0.2, 0.2, 0.9), 0));

    private Hit nearest(Ray ray) {
        Hit nearest = null;
        for (Sphere sphere : scene) {
            Hit hit = sphere.intersect(ray);
            if (hit != null && (nearest == null || hit.distance() < nearest.distance())) {
                nearest = hit;
            }
        }
        return nearest;
    }

    private Vector trace(Ray ray, int bounces) {
        Hit hit = nearest(ray);
        if (hit == null) {
            return new Vector(0.3, 0.5, 0.8).times(1 - ray.direction().y());
        }
        Sphere sphere = hit.sphere();
        Vector point = ray.at(hit.distance());
        Vector normal = point.minus(sphere.centre()).unit();
        Vector toLight = light.minus(point).unit();
        Vector colour = sphere.colour().times(0.1);
        if (nearest(new Ray(point, toLight)) == null) {
            colour = colour.plus(sphere.colour().times(Math.max(0, normal.dot(toLight))));
        }
        if (bounces > 0 && sphere.shine() > 0) {
            Vector mirrored = ray.direction().minus(normal.times(2 * normal.dot(ray.direction())));
            colour = colour.plus(trace(new Ray(point, mirrored), bounces - 1).times(sphere.shine()));
        }
        return colour;
    }

    @Override
    public long run() {
        Vector total = Vector.ZERO;
        for (int row = 0; row < side; row++) {
            for (int column = 0; column < side; column++) {
                Vector direction = new Vector((double) column / side - 0.5, 0.5 - (double) row / side, 1);
                total = total.plus(trace(new Ray(Vector.ZERO, direction.unit()), 2));
            }
        }
        return (long) total.dot(new Vector(1e9, 1e6, 1e3));
    }
}
