package dev.culebra.engine;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

/** Calls that go over the same rows many times give Java's results, whether the rows are staged or stay in place. */
class RepeatedRowsTest {
    private static final int SIZE = 20;
    private static final int STEPS = 3000;

    private static int[][] grid(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        int[][] grid = new int[SIZE][];
        Arrays.setAll(grid, _ -> random.ints(SIZE).toArray());
        return grid;
    }

    /** A job makes its own data, and gives all of it back. */
    private static void check(Function<Engine, Object[]> job) {
        Object[] expected = job.apply(Jit.engine().isa(Isa.JAVA));
        Kernels.assertNative(
                () -> assertArrayEquals(expected, job.apply(Jit.engine().strict())));
    }

    private static void smooth(int[][] from, int[][] to) {
        for (int i = 1; i < SIZE - 1; i++) {
            for (int j = 1; j < SIZE - 1; j++) to[i][j] = 3 * from[i - 1][j] + from[i + 1][j] ^ from[i][j - 1] >> 1;
        }
    }

    @Test
    void gridsChangePlacesAtEachStep() {
        check(jit -> {
            int[][] a = grid(1), b = grid(2);
            jit.run(() -> {
                for (int step = 0; step < STEPS; step++) smooth(step % 2 == 0 ? a : b, step % 2 == 0 ? b : a);
            });
            return new Object[] {a, b};
        });
    }

    @Test
    void aGridIsItsOwnSourceAndTarget() {
        check(jit -> {
            int[][] a = grid(1);
            jit.run(() -> smooth(a, a));
            return a;
        });
    }

    @Test
    void aRowHasSeveralNames() {
        check(jit -> {
            int[][] a = grid(1), b = grid(2);
            b[4] = b[9] = a[7] = a[3];
            int[] named = a[3];
            jit.run(() -> {
                for (int step = 0; step < STEPS; step++) {
                    smooth(a, b);
                    named[step % SIZE] += step;
                    smooth(b, a);
                }
            });
            return new Object[] {a, b};
        });
    }

    @Test
    void aSegmentThatMayBeARowKeepsThemAllInPlace() {
        check(jit -> {
            int[][] a = grid(1);
            MemorySegment view = MemorySegment.ofArray(a[5]);
            jit.run(() -> {
                for (int step = 0; step < STEPS; step++) {
                    smooth(a, a);
                    view.setAtIndex(JAVA_INT, step % SIZE, step);
                }
            });
            return a;
        });
    }

    @Test
    void storesBeforeAnExceptionAreKept() {
        for (int[] last : new int[][] {null, {1, 2, 3}}) {
            check(jit -> {
                int[][] a = Arrays.copyOf(grid(1), SIZE + 1);
                a[SIZE] = last == null ? null : last.clone();
                try {
                    jit.run(() -> {
                        for (int step = 0; step < STEPS; step++) {
                            smooth(a, a);
                            a[step * (SIZE + 1) / STEPS][step % SIZE]++;
                        }
                    });
                    throw new AssertionError("it did not throw");
                } catch (NullPointerException | ArrayIndexOutOfBoundsException e) {
                    return new Object[] {a, e instanceof NullPointerException ? "null" : e.getMessage()};
                }
            });
        }
    }

    @Test
    void anIterationThatJavaRedoesSeesTheEarlierOnes() {
        check(jit -> {
            int[][] a = grid(1);
            StringBuilder log = new StringBuilder();
            jit.range(STEPS).forEach(step -> {
                if (step % 1000 == 999) log.append(Arrays.deepHashCode(a));
                smooth(a, a);
            });
            return new Object[] {a, log.toString()};
        });
    }

    @Test
    void threeLevelsAndOtherTypes() {
        check(jit -> {
            double[][][] cube = new double[6][7][9];
            byte[][] marks = new byte[6][9];
            boolean[][][] open = new boolean[6][7][9];
            open[2][3][4] = true;
            jit.run(() -> {
                for (int step = 0; step < STEPS; step++) {
                    for (int x = 1; x < cube.length; x++) {
                        for (int y = 0; y < cube[x].length; y++) {
                            for (int z = 0; z < cube[x][y].length; z++) {
                                cube[x][y][z] = 0.5 * cube[x - 1][y][z] + (open[x][y][z] ? step : marks[x][z]++);
                            }
                        }
                    }
                }
            });
            return new Object[] {cube, marks};
        });
    }
}
