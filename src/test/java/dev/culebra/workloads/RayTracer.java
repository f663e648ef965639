package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Casts a ray for each pixel at spheres and a plane, with a shadow ray and Lambert shading. */
public class RayTracer implements Workload {
    record Vec(double x, double y, double z) {
        Vec plus(Vec o) {
            return new Vec(x + o.x, y + o.y, z + o.z);
        }

        Vec minus(Vec o) {
            return new Vec(x - o.x, y - o.y, z - o.z);
        }

        Vec times(double s) {
            return new Vec(x * s, y * s, z * s);
        }

        double dot(Vec o) {
            return x * o.x + y * o.y + z * o.z;
        }

        Vec unit() {
            return times(1 / Math.sqrt(dot(this)));
        }
    }

    record Ray(Vec origin, Vec direction) {
        Vec at(double t) {
            return origin.plus(direction.times(t));
        }
    }

    sealed interface Shape {
        double hit(Ray ray);

        Vec normal(Vec point);
    }

    record Sphere(Vec centre, double radius) implements Shape {
        @Override
        public double hit(Ray ray) {
            Vec oc = ray.origin().minus(centre);
            double b = oc.dot(ray.direction()), disc = b * b - oc.dot(oc) + radius * radius;
            if (disc < 0) return Double.POSITIVE_INFINITY;
            double t = -b - Math.sqrt(disc);
            return t > 1e-6 ? t : Double.POSITIVE_INFINITY;
        }

        @Override
        public Vec normal(Vec point) {
            return point.minus(centre).unit();
        }
    }

    record Floor(double height) implements Shape {
        @Override
        public double hit(Ray ray) {
            double t = (height - ray.origin().y()) / ray.direction().y();
            return t > 1e-6 ? t : Double.POSITIVE_INFINITY;
        }

        @Override
        public Vec normal(Vec point) {
            return new Vec(0, 1, 0);
        }
    }

    private int width = 160, height = 100;
    private final List<Shape> scene = new ArrayList<>();
    private Vec eye = new Vec(0, 0, 0), light = new Vec(1, 2, -1).unit();
    private int[] image;

    @Override
    public void setUp(long seed) {
        Random r = new Random(seed);
        for (int i = 0; i < 7; i++)
            scene.add(new Sphere(
                    new Vec(r.nextDouble(-3, 3), r.nextDouble(-1, 1), r.nextDouble(4, 8)), r.nextDouble(0.3, 1)));
        scene.add(new Floor(-1.5));
        image = new int[width * height];
    }

    private int shade(int px, int py) {
        Ray ray = new Ray(eye, new Vec((px - width / 2.0) / height, (height / 2.0 - py) / height, 1).unit());
        double nearest = Double.POSITIVE_INFINITY;
        Vec normal = null;
        for (Shape shape : scene) {
            double t = shape.hit(ray);
            if (t < nearest) {
                nearest = t;
                normal = shape.normal(ray.at(t));
            }
        }
        if (normal == null) return 0x87ceeb;
        Ray shadow = new Ray(ray.at(nearest), light);
        double lit = Math.max(0, normal.dot(light));
        for (Shape shape : scene) {
            if (Double.isFinite(shape.hit(shadow))) {
                lit = 0;
                break;
            }
        }
        return 0x010101 * (int) (255 * Math.sqrt(0.1 + 0.9 * lit));
    }

    @Override
    public Object plain() {
        for (int y = 0; y < height; y++) for (int x = 0; x < width; x++) image[y * width + x] = shade(x, y);
        return image;
    }

    @Override
    public Object jitted() {
        Jit.run(() -> {
            for (int y = 0; y < height; y++) for (int x = 0; x < width; x++) image[y * width + x] = shade(x, y);
        });
        return image;
    }
}
