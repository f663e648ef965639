package dev.culebra.opt.nest;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.opt.nest.schedule.Technique;
import java.io.Serializable;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Nests as people write them over {@code double[][]} are restructured, and give Java's bits and Java's exceptions. */
class NestsTest {
    private static final Engine JIT = Jit.engine().strict();

    interface OnMatrices extends Serializable {
        void run(double[][] a, double[][] b, double[][] c, int n);
    }

    private static final OnMatrices PRODUCT = (a, b, c, n) -> {
        for (int i = 0; i < n; i++)
            for (int k = 0; k < n; k++) for (int j = 0; j < n; j++) c[i][j] += a[i][k] * b[k][j];
    };

    private static Arguments nest(String phrase, OnMatrices nest) {
        return Arguments.of(phrase, nest);
    }

    static Stream<Arguments> nests() {
        return Stream.of(
                nest(Technique.TILE.phrase, PRODUCT),
                nest(Technique.TILE.phrase, (a, b, c, n) -> {
                    for (int i = 0; i < n; i++) {
                        double best = Double.MAX_VALUE;
                        for (int j = 0; j <= i; j++) {
                            double sum = 0;
                            for (int k = 0; k < n; k++) sum += Math.abs(a[i][k] - b[j][k]);
                            if (sum < best) c[i][0] = best = sum;
                        }
                    }
                }),
                nest(Technique.INSIDE_LANES.phrase, (_, _, c, n) -> {
                    for (int i = 0; i < n; i++) {
                        for (int j = 0; j < i; j++) {
                            for (int k = 0; k < j; k++) c[i][j] -= c[i][k] * c[k][j];
                            c[i][j] /= c[j][j];
                        }
                    }
                }),
                nest(Technique.JAM.phrase, (a, _, c, n) -> {
                    for (int i = 0; i < n; i++) {
                        for (int j = 0; j <= i; j++) {
                            double sum = a[i][j];
                            for (int k = 0; k < j; k++) sum -= c[i][k] * c[j][k];
                            c[i][j] = i == j ? sum + n : sum / c[j][j];
                        }
                    }
                }),
                nest(Technique.JAM.phrase, (_, _, c, n) -> {
                    for (int k = 0; k < n; k++) {
                        for (int i = k + 1; i < n; i++) {
                            double factor = c[i][k] / c[k][k];
                            for (int j = k; j < n; j++) c[i][j] -= factor * c[k][j];
                        }
                    }
                }),
                nest(Technique.SKEW.phrase, (_, _, c, n) -> {
                    for (int i = 1; i < n; i++)
                        for (int j = 1; j < n - 1; j++) c[i][j] = (c[i][j - 1] + c[i - 1][j + 1]) / 3;
                }),
                nest(Technique.INTERCHANGE.phrase, (a, _, c, n) -> {
                    for (int j = 0; j < n; j++) {
                        c[0][j] = a[0][j];
                        for (int i = 1; i < n; i++) c[i][j] = a[i][j] + c[i - 1][j];
                    }
                }),
                nest(Technique.SPLIT.phrase, (_, _, c, n) -> {
                    for (int k = 0; k < n; k++) {
                        for (int i = 0; i < n; i++) {
                            for (int j = 0; j < n; j++) if (c[i][k] * c[k][j] < c[i][j]) c[i][j] = c[i][k] * c[k][j];
                        }
                    }
                }));
    }

    @ParameterizedTest(name = "{0}")
    @MethodSource("nests")
    void aNestIsRestructuredAndStaysJavas(String phrase, OnMatrices nest) {
        for (int n : new int[] {37, 24, 3}) {
            String report = compare(nest, n, 37, 37, false).toString();
            assertTrue(report.contains(phrase), report);
        }
        // The last row or column is missing, so most of the nest runs before it throws.
        compare(nest, 37, 36, 37, false);
        compare(nest, 37, 37, 35, false);
        compare(nest, 37, 37, 37, true);
    }

    @Test
    void aProductOfSeveralCacheTilesHasJavasBits() {
        assertTrue(compare(PRODUCT, 277, 277, 277, false).toString().contains(Technique.TILE.phrase));
    }

    @Test
    void aLoopThatThrowsPartWayHasStoredWhatJavaWould() {
        int end = 101;
        double[] weights = {2, 3};
        double[] expected = new SplittableRandom(1).doubles(100).toArray();
        double[] actual = expected.clone();
        for (int i = 0; i < expected.length; i++) if (i > 0) expected[i] *= weights[1];
        Report report = Jit.observe(() -> assertEquals(
                        "Index 100 out of bounds for length 100",
                        failureOf(() -> JIT.run(() -> {
                            for (int i = 0; i < end; i++) if (i > 0) actual[i] *= weights[1];
                        }))))
                .getFirst();
        assertArrayEquals(expected, actual);
        assertTrue(report.isNative() && report.toString().contains(Technique.SPLIT.phrase), report::toString);
    }

    /** Runs a nest in Java and natively, on a result of some size which may be the first operand too. */
    private static Report compare(OnMatrices nest, int n, int rows, int columns, boolean isInPlace) {
        int size = Math.max(n, rows);
        double[][] a = matrix(size, size, 1);
        double[][] b = matrix(size, size, 2);
        double[][] expected = matrix(rows, columns, 3);
        double[][] actual = matrix(rows, columns, 3);
        double[][] first = isInPlace ? actual : a;
        String failure = failureOf(() -> nest.run(isInPlace ? expected : a, b, expected, n));
        List<Report> reports =
                Jit.observe(() -> assertEquals(failure, failureOf(() -> JIT.run(() -> nest.run(first, b, actual, n)))));
        assertArrayEquals(expected, actual);
        assertTrue(reports.getFirst().isNative());
        return reports.getFirst();
    }

    private static String failureOf(Runnable action) {
        try {
            action.run();
            return "";
        } catch (ArrayIndexOutOfBoundsException e) {
            return e.getMessage();
        }
    }

    private static double[][] matrix(int rows, int columns, long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        return Stream.generate(() -> random.doubles(columns, 0.5, 1.5).toArray())
                .limit(rows)
                .toArray(double[][]::new);
    }
}
