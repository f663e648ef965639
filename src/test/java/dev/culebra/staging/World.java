package dev.culebra.staging;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedList;
import java.util.List;
import java.util.Random;

/** Objects and rows for a kernel to work on. Two worlds with one seed are alike, down to which objects are the same. */
@SuppressWarnings({"ArrayRecordComponent", "JdkObsolete"
}) // No option is compared, and a linked list is one of the cases.
final class World {
    enum Side {
        BUY,
        SELL,
        HOLD
    }

    record Market(double spot, float rate) {}

    record Option(Market market, Side side, double strike, int[] days, String name) {}

    sealed interface Shape {
        double area();
    }

    record Circle(double radius) implements Shape {
        @Override
        public double area() {
            return 3 * radius * radius;
        }
    }

    record Box(int width, long height) implements Shape {
        @Override
        public double area() {
            return width * height;
        }
    }

    static class Body {
        double x;
        double v;
        int hits;
        boolean isOn;
        byte age;
        final double[] trail = new double[3];
        Body partner = this;

        double pull() {
            return x;
        }

        @Override
        public String toString() {
            return x + " " + v + " " + hits + isOn + age + Arrays.toString(trail);
        }
    }

    static final class Heavy extends Body {
        @Override
        double pull() {
            return 5 * x;
        }
    }

    /** What makes a world hard to stage. */
    enum Twist {
        NONE,
        NULLS,
        REPEATS,
        SUBCLASSES,
        SHARED,
        RAGGED,
        EMPTY
    }

    final Body[] bodies;
    final List<Body> crowd = new ArrayList<>();
    final List<Option> options;
    final List<Shape> shapes = new ArrayList<>();
    final List<Double> scores = new LinkedList<>();
    final List<double[]> points = new ArrayList<>();
    final List<List<Integer>> graph = new ArrayList<>();
    final double[][] a;
    final double[][] b;
    final int[][][] cube;
    final boolean[][] grid;
    final boolean[] flags;
    final String text;
    final double[] out;
    final Body chosen;

    private final Random random;
    private final Twist twist;

    World(long seed, Twist twist) {
        this.random = new Random(seed);
        this.twist = twist;
        int n = twist == Twist.EMPTY ? 0 : 300 + random.nextInt(9);
        bodies = new Body[n];
        Market[] markets = {new Market(2, 0.5f), new Market(3, -1), new Market(7, 4)};
        Option[] made = new Option[n];
        for (int k = 0; k < n; k++) {
            bodies[k] = k > 0 && sometimes(Twist.REPEATS) ? bodies[random.nextInt(k)] : orNull(body());
            crowd.add(sometimes(Twist.SHARED) ? bodies[k] : body());
            int[] days = random.ints(twist == Twist.RAGGED ? random.nextInt(4) : 2, 0, 9)
                    .toArray();
            Side side = orNull(Side.values()[random.nextInt(3)]);
            made[k] = new Option(orNull(markets[random.nextInt(3)]), side, number(), days, "n" + random.nextInt(30));
            shapes.add(orNull(random.nextBoolean() ? new Circle(number()) : new Box(k, random.nextInt(9))));
            scores.add(orNull(number()));
            graph.add(
                    new ArrayList<>(random.ints(random.nextInt(4), 0, n).boxed().toList()));
        }
        for (Body body : crowd) if (body != null && sometimes(Twist.SHARED)) body.partner = bodies[0];
        options = List.of(made);
        int size = n == 0 ? 0 : 36 + random.nextInt(3);
        a = matrix(size);
        b = matrix(size);
        if (twist == Twist.SHARED) b[random.nextInt(size)] = a[random.nextInt(size)];
        points.addAll(Arrays.asList(matrix(size)));
        cube = new int[size / 4][6][twist == Twist.RAGGED ? 20 : 3];
        if (twist == Twist.REPEATS) cube[1] = cube[7];
        grid = new boolean[size][size];
        if (twist == Twist.REPEATS) grid[3] = grid[9];
        flags = twist == Twist.SHARED ? grid[5] : new boolean[n];
        for (int k = 0; k < flags.length; k++) flags[k] = random.nextBoolean();
        text = "\u03a9" + Long.toString(random.nextLong(), 3).repeat(n / 30);
        out = twist == Twist.SHARED ? a[4] : new double[n];
        chosen = twist == Twist.SHARED ? bodies[random.nextInt(n)] : body();
    }

    private boolean sometimes(Twist when) {
        return twist == when && random.nextInt(25) == 0;
    }

    private <T> T orNull(T value) {
        return sometimes(Twist.NULLS) ? null : value;
    }

    private double number() {
        return random.nextInt(200) / 8.0 - 9;
    }

    private Body body() {
        Body body = twist == Twist.SUBCLASSES && random.nextBoolean() ? new Heavy() : new Body();
        body.x = number();
        body.v = number();
        return body;
    }

    private double[][] matrix(int size) {
        double[][] rows = new double[size][];
        for (int k = 0; k < size; k++) {
            double[] row = new double[size + (twist == Twist.RAGGED ? random.nextInt(3) : 0)];
            Arrays.setAll(row, unused -> number());
            rows[k] = k == size - 2 && twist == Twist.REPEATS
                    ? rows[5]
                    : k == size - 3 && twist == Twist.NULLS ? null : row;
        }
        return rows;
    }

    /** Names a result, by its place in the world if it has one. */
    String describe(Object result) {
        int place = Arrays.asList(bodies).indexOf(result);
        if (result instanceof Body) return "body " + place + " or " + crowd.indexOf(result);
        if (result instanceof double[] && Arrays.asList(a).contains(result))
            return "row " + Arrays.asList(a).indexOf(result);
        return Arrays.deepToString(new Object[] {result instanceof Option ? (Object) options.indexOf(result) : result});
    }

    @Override
    public String toString() {
        return Arrays.deepToString(
                new Object[] {bodies, crowd, a, b, points.toArray(), cube, grid, flags, out, chosen});
    }
}
