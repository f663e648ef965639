package dev.culebra.bench;

import static dev.culebra.bench.Contender.CULEBRA;
import static dev.culebra.bench.Contender.FAST_MATH;
import static dev.culebra.bench.Contender.JAVA;
import static dev.culebra.bench.Contender.OPENBLAS;
import static dev.culebra.bench.Group.NESTS;
import static dev.culebra.bench.Group.PRODUCTS;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.bench.Catalog.Entry;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Supplier;

/**
 * Times {@link TextbookNests}. Java's matrices are {@code double[][]}, so Culebra's time includes copying them in and out;
 * the C compilers get flat arrays that cannot overlap.
 */
final class NestJobs {
    /** This is no power of two, whose strides would make the caches look worse for the other contenders. */
    private static final int N = 250;

    private interface OnMatrices {
        Jit.Task bind(double[][] a, double[][] b, double[][] c);
    }

    private interface OnVectors {
        Jit.Task bind(double[][] a, double[] x, double[] y);
    }

    private NestJobs() {}

    static List<Entry> all() {
        List<Entry> entries = new ArrayList<>(List.of(
                new Entry(NESTS, "product", () -> product(N)),
                matrices("scaled-product", (a, b, c) -> () -> TextbookNests.scaledProduct(a, b, c)),
                matrices("gram", (a, _, c) -> () -> TextbookNests.gram(a, c)),
                matrices("triangular-product", (a, _, c) -> () -> TextbookNests.triangularProduct(a, c)),
                vectors("matrix-vector", (a, x, y) -> () -> TextbookNests.matrixVector(a, x, y)),
                matrices("doolittle", (_, _, c) -> () -> TextbookNests.doolittle(c)),
                matrices("cholesky", (a, _, c) -> () -> TextbookNests.cholesky(a, c)),
                matrices("gram-schmidt", (_, _, c) -> () -> TextbookNests.gramSchmidt(c)),
                matrices("gauss-jordan", (_, _, c) -> () -> TextbookNests.gaussJordan(c)),
                matrices("forward-solve", (_, b, c) -> () -> TextbookNests.forwardSolve(b, c)),
                vectors("jacobi-solve", (a, x, y) -> () -> TextbookNests.jacobiSolve(a, x, y)),
                matrices("heat", (_, b, c) -> () -> TextbookNests.heat(b, c)),
                matrices("gauss-seidel", (_, _, c) -> () -> TextbookNests.gaussSeidel(c)),
                matrices("convolution", (a, b, c) -> () -> TextbookNests.convolution(a, b, c)),
                matrices("floyd-warshall", (_, _, c) -> () -> TextbookNests.floydWarshall(c)),
                matrices("time-warp", (a, _, c) -> () -> TextbookNests.timeWarp(a, c)),
                matrices("covariance", (a, _, c) -> () -> TextbookNests.covariance(a, c)),
                matrices("distances", (a, b, c) -> () -> TextbookNests.distances(a, b, c)),
                matrices("standardise", (_, _, c) -> () -> TextbookNests.standardise(c))));
        for (int n : new int[] {128, 256, 512, 1024})
            entries.add(new Entry(PRODUCTS, "product-" + n, () -> productBesideBlas(n)));
        return entries;
    }

    private static Job product(int n) {
        return product(matrix(n, 1), matrix(n, 2), new double[n][n]);
    }

    private static Job product(double[][] a, double[][] b, double[][] c) {
        return job(() -> {}, () -> TextbookNests.product(a, b, c), c)
                .peers("product", c.length, flat(a), flat(b), flat(c));
    }

    private static Job productBesideBlas(int n) {
        double[][] a = matrix(n, 1), b = matrix(n, 2), c = new double[n][n];
        Engine engine = Jit.engine().fastMath();
        Job job = product(a, b, c).way(FAST_MATH, () -> {
            engine.run(() -> TextbookNests.product(a, b, c));
            return c;
        });
        OpenBlas.product(n, flat(a), flat(b)).ifPresent(way -> job.way(OPENBLAS, way));
        return job;
    }

    /** Gives a job whose result {@code c} starts each run as a copy of {@code a}. */
    private static Entry matrices(String name, OnMatrices nest) {
        return new Entry(NESTS, name, () -> {
            double[][] a = matrix(N, 1), b = matrix(N, 2), c = new double[N][N];
            Runnable reset = () -> {
                for (int i = 0; i < N; i++) System.arraycopy(a[i], 0, c[i], 0, N);
            };
            return job(reset, nest.bind(a, b, c), c).peers(name.replace('-', '_'), N, flat(a), flat(b), flat(c));
        });
    }

    private static Entry vectors(String name, OnVectors nest) {
        return new Entry(NESTS, name, () -> {
            double[][] a = matrix(N, 1);
            double[] x = new Data(N).doubles(0, 1), y = new double[N];
            return job(() -> Arrays.fill(y, 0), nest.bind(a, x, y), y).peers(name.replace('-', '_'), N, flat(a), x, y);
        });
    }

    private static Job job(Runnable reset, Jit.Task task, Object result) {
        return new Job().way(JAVA, way(reset, task, result)).way(CULEBRA, way(reset, () -> Jit.run(task), result));
    }

    private static Supplier<Object> way(Runnable reset, Runnable work, Object result) {
        return () -> {
            reset.run();
            work.run();
            return result;
        };
    }

    /** Gives a positive matrix whose diagonal dominates, so that every factorisation and solver is stable on it. */
    private static double[][] matrix(int n, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] matrix = new double[n][];
        for (int i = 0; i < n; i++) {
            matrix[i] = random.doubles(n).toArray();
            matrix[i][i] += n;
        }
        return matrix;
    }

    static double[] flat(double[][] matrix) {
        return Arrays.stream(matrix).flatMapToDouble(Arrays::stream).toArray();
    }
}
