package dev.culebra.analysis;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import dev.culebra.Range;
import dev.culebra.Report;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Test;

/** Which calls of {@code parallel()} may use threads. It is the call's numbers that decide, not just the kernel. */
class IndependenceTest {
    private static final int ROWS = 2000;
    private static final int WIDTH = 500;

    @Test
    void rowsOfAFlatArrayAreApartUnlessTheStrideIsTooShort() {
        for (int stride : new int[] {WIDTH + 3, WIDTH, WIDTH - 1}) {
            int width = WIDTH;
            int[] image = new int[ROWS * (WIDTH + 3)];
            check(stride >= WIDTH, new int[][] {image}, y -> {
                for (int x = 0; x < width; x++) image[y * stride + x] += x * y + 1;
            });
        }
    }

    @Test
    void aNeighbouringRowMayBeReadOnlyFromAnotherArray() {
        int[] out = new int[(ROWS + 1) * WIDTH];
        for (int[] in : List.of(out.clone(), out)) {
            check(in != out, new int[][] {out}, y -> {
                for (int x = 0; x < WIDTH; x++) out[(y + 1) * WIDTH + x] = in[y * WIDTH + x] + y;
            });
        }
    }

    @Test
    void rowsOfANestedArrayAreApartUnlessTwoAreOne() {
        for (boolean isShared : new boolean[] {false, true}) {
            int[][] grid = new int[ROWS][WIDTH];
            if (isShared) grid[ROWS - 1] = grid[0];
            check(!isShared, grid, y -> {
                for (int x = 0; x < WIDTH; x++) grid[y][x] = grid[y][x] * 3 + y;
            });
        }
    }

    @Test
    void aStoreByTableRunsInOrder() {
        int[] places = new SplittableRandom(1).ints(WIDTH, 0, WIDTH).toArray();
        int[] out = new int[ROWS + WIDTH];
        check(false, new int[][] {out}, y -> {
            for (int place : places) out[place + y] = out[place + y] * 3 + y;
        });
    }

    private static void check(boolean isIndependent, int[][] written, Range.Body body) {
        for (int y = 0; y < ROWS; y++) body.accept(y);
        int[][] expected = Arrays.stream(written).map(int[]::clone).toArray(int[][]::new);
        for (int[] array : written) Arrays.fill(array, 0);
        Report report = Jit.observe(
                        () -> Jit.engine().strict().range(ROWS).parallel().forEach(body))
                .get(0);
        assertArrayEquals(expected, written);
        assertTrue(report.isNative(), report::toString);
        assertEquals(!isIndependent, report.reason().contains("runs in order"), report::toString);
        for (int[] array : written) Arrays.fill(array, 0);
    }
}
