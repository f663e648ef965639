package dev.culebra.endtoend;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.function.IntUnaryOperator;

/** A variable that holds now one array and now another hides from the optimiser which memory an access touches. */
class ChosenArraysTest {
    private static int storeThroughEither(int n) {
        int[] a = new int[64];
        int[] b = new int[64];
        a[n & 63] = 3;
        b[n & 63] = 4;
        int[] either = n > 5 ? a : b;
        a[1] = 1;
        either[1] = 9;
        return a[1];
    }

    @Mode.Each
    void aStoreThroughEitherLocalIsSeen(Mode mode) {
        mode.run(jit -> {
            IntUnaryOperator f = jit.wrap(ChosenArraysTest::storeThroughEither);
            assertEquals(1, f.applyAsInt(3));
            assertEquals(9, f.applyAsInt(9));
        });
    }

    /** While {@code current} is the local array, the slot that it would have as a row is just a filler. */
    private static int localOrRow(int[][] rows, int n) {
        int[] local = new int[48];
        int[] current = local;
        int hash = rows.length;
        for (int j = 0; j < n; j++) {
            for (int i = 0; i < n; i++) hash = hash * 31 + current[2];
            current = (hash & 1) == 0 ? rows[j] : local;
            current[1] = hash;
        }
        return hash;
    }

    @Mode.Each
    void aHoistedLoadDoesNotReadARowThatWasNotChosen(Mode mode) {
        int[][] rows = new int[8][9];
        mode.run(jit -> {
            IntUnaryOperator f = jit.wrap(n -> localOrRow(rows, n));
            assertEquals(localOrRow(new int[8][9], 5), f.applyAsInt(5));
        });
    }
}
