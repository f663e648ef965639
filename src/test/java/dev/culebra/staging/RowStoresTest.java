package dev.culebra.staging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Kernels that make rows and store them, on matrices that may be one array, share rows, or be too short. */
class RowStoresTest {
    interface Job extends Serializable {
        Object run(double[][] a, double[][] b);
    }

    private static final Engine NATIVE = Engines.tuned(Jit.engine().strict(), 3, () -> 0);

    private static double[] scaled(double[] row, double factor) {
        double[] result = new double[row.length];
        for (int k = 0; k < row.length; k++) result[k] = factor * row[k];
        return result;
    }

    private static Named<Job> kernel(String name, Job kernel) {
        return Named.of(name, kernel);
    }

    static Stream<Named<Job>> kernels() {
        return Stream.of(
                kernel("rows from a method", (a, b) -> {
                    for (int i = 0; i < a.length; i++) b[i] = scaled(a[i], a[0][0]);
                    return b;
                }),
                kernel("each row from the one before", (a, b) -> {
                    for (int i = 1; i < a.length; i++) {
                        b[i] = new double[] {b[i - 1][0] + 1, a[i - 1][1], b[1][0]};
                        b[i][1] += a[i][0];
                    }
                    return b;
                }),
                kernel("one place again and again", (a, b) -> {
                    for (int i = 0; i < a.length; i++) {
                        for (int j = 0; j < 3; j++) b[0] = scaled(b[0], a[i][j]);
                    }
                    return b[0];
                }),
                kernel("a triangle", (a, b) -> {
                    double[][] made = new double[a.length][];
                    for (int i = 0; i < made.length; i++) {
                        made[i] = new double[i + 1];
                        for (int j = 0; j <= i; j++) made[i][j] = a[i][0] + (i > j ? made[i - 1][j] : b[j][1]);
                    }
                    return made;
                }),
                kernel("clones that are swapped", (a, b) -> {
                    double[][] made = new double[a.length][];
                    for (int i = 0; i < made.length; i++) made[i] = a[i].clone();
                    for (int i = 1; i < made.length; i++) {
                        if (made[i][0] < made[i - 1][0]) continue;
                        double[] row = made[i];
                        made[i] = made[i - 1];
                        made[i - 1] = row;
                        made[i][1] = b[i][2];
                    }
                    return made;
                }),
                kernel("a new matrix whose rows are swapped", (a, b) -> {
                    double[][] made = new double[a.length][b.length];
                    for (int i = 0; i < made.length; i++) {
                        made[i][i] = a[i][0];
                        double[] row = made[0];
                        made[0] = made[i];
                        made[i] = row;
                    }
                    return made;
                }),
                kernel("one new row in two places", (a, b) -> {
                    for (int i = 1; i < a.length; i += 2) {
                        double[] row = new double[5];
                        b[i] = b[i - 1] = row;
                        b[i][2] = a[i][1];
                        row[3] = b[i - 1][2];
                    }
                    return b;
                }),
                kernel("rows that change matrices", (a, b) -> {
                    for (int i = 0; i < a.length; i++) {
                        double[] row = a[i];
                        a[i] = b[a.length - 1 - i];
                        b[a.length - 1 - i] = row;
                        row[0] += a[0][1];
                    }
                    return a;
                }),
                kernel("a range", (a, b) -> {
                    Jit.range(a.length).parallel().forEach(i -> b[i / 2] = scaled(a[i], 2));
                    return b;
                }));
    }

    private static double[][][] matrices(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        double[][] a = new double[40][];
        double[][] b = new double[seed % 5 == 4 ? 30 : 40][];
        for (double[][] matrix : List.of(a, b))
            Arrays.setAll(matrix, i -> random.doubles(seed % 2 == 0 ? 300 : 5).toArray());
        if (seed % 3 == 1) b[7] = b[8] = a[9];
        if (seed % 7 == 6) a[20] = null;
        return new double[][][] {a, seed % 3 == 2 ? a : b};
    }

    private static List<Object> outcome(Job kernel, int seed) {
        double[][][] data = matrices(seed);
        Object result;
        try {
            result = kernel.run(data[0], data[1]);
        } catch (ArrayIndexOutOfBoundsException | NullPointerException thrown) {
            result = thrown.getClass();
        }
        return List.of(Arrays.deepHashCode(new Object[] {result}), Arrays.deepHashCode(data));
    }

    @ParameterizedTest
    @MethodSource("kernels")
    void rowsAreStoredAsInJava(Job kernel) {
        for (Engine engine : List.of(NATIVE, NATIVE.isa(Isa.INTERPRETER))) {
            Job wrapped = engine.wrap(kernel);
            List<Object> expected = outcome(kernel, 0);
            Report first = Jit.observe(() -> assertEquals(expected, outcome(wrapped, 0)))
                    .getFirst();
            assertEquals(engine == NATIVE, first.isNative(), first::toString);
            assertFalse(first.toString().contains("cannot compile"), first::toString);
            assertTrue(first.ir().contains("fetch"));
            for (int seed = 1; seed < (engine == NATIVE ? 22 : 4); seed++)
                assertEquals(outcome(kernel, seed), outcome(wrapped, seed), "seed " + seed);
        }
    }

    @Test
    void rowsThatRepeatAreSwappedInPlace() {
        Job job = (a, b) -> {
            for (int i = 1; i < b.length; i++) {
                double[] row = b[i];
                b[i] = b[i - 1];
                b[i - 1] = row;
                row[1] += b[i][0];
            }
            return b;
        };
        Job wrapped = NATIVE.wrap(job);
        for (int seed : new int[] {3, 1, 3}) {
            Report report = Jit.observe(() -> assertEquals(outcome(job, seed), outcome(wrapped, seed)))
                    .getFirst();
            assertTrue(report.isNative() && !report.toString().contains("cannot compile"), report::toString);
        }
    }

    @Test
    void aViewOfTheArraySeesEachNewRow() {
        double[][] rows = matrices(1)[0];
        List<double[]> view = Arrays.asList(rows);
        Jit.run(() -> {
            for (int i = 1; i < rows.length; i++) rows[i] = new double[] {view.get(i - 1)[0] + 1};
        });
        assertEquals(rows[0][0] + 39, rows[39][0], 1e-9);
    }
}
