package dev.culebra.staging;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Rows that go into lanes are copied column by column, so that no lane needs a gather. */
class TransposedRowsTest {
    private static final Engine ENGINE = Jit.engine().strict();
    private static final Pattern VECTOR_LOAD = Pattern.compile("f64x\\d+ = load \\d+, (v\\d+)");

    private static double[][] matrix(int rows, int width) {
        SplittableRandom random = new SplittableRandom(rows);
        double[][] matrix = new double[rows][];
        Arrays.setAll(matrix, i -> random.doubles(width).toArray());
        return matrix;
    }

    private static void farthest(double[][] points, double[] out) {
        for (int p = 0; p < points.length; p++) {
            double most = 0;
            for (double[] other : points) {
                double sum = 0;
                for (int k = 0; k < other.length; k++) sum += (points[p][k] - other[k]) * (points[p][k] - other[k]);
                most = Math.max(most, sum);
            }
            out[p] = most;
        }
    }

    private static Report check(double[][] points) {
        double[] expected = new double[points.length];
        double[] actual = new double[points.length];
        farthest(points, expected);
        Report report =
                Jit.observe(() -> ENGINE.run(() -> farthest(points, actual))).getFirst();
        assertArrayEquals(expected, actual);
        assertTrue(report.isNative(), report::toString);
        return report;
    }

    private static void distances(double[][] points, double[] from, double[] out) {
        for (int p = 0; p < points.length; p++) {
            double sum = 0;
            for (int k = 0; k < points[p].length; k++) sum += (points[p][k] - from[k]) * (points[p][k] - from[k]);
            out[p] = Math.sqrt(sum);
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 8})
    void lanesLoadNeighbours(int width) {
        for (int rows : new int[] {50, 5, 16, 17, 64, 300}) {
            double[][] points = matrix(rows, width);
            double[] from = matrix(1, width)[0];
            double[] expected = new double[rows];
            double[] actual = new double[rows];
            distances(points, from, expected);
            Report report = Jit.observe(() -> ENGINE.run(() -> distances(points, from, actual)))
                    .getFirst();
            assertArrayEquals(expected, actual);
            String ir = report.ir();
            List<String> indices =
                    VECTOR_LOAD.matcher(ir).results().map(load -> load.group(1)).toList();
            assertFalse(indices.isEmpty() || !report.isNative(), report::toString);
            for (String index : indices) assertFalse(ir.contains(index + " i32x"), ir);
        }
    }

    @Test
    void longerRowsThatComeAgainAreTransposedToo() {
        for (int rows : new int[] {50, 17, 64}) {
            // The one int that the kernel loads is the distance between a row's elements.
            assertTrue(check(matrix(rows, 40)).ir().contains("[i32 constant]"));
        }
    }
}
