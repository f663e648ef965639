package dev.culebra.formula;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import dev.culebra.ir.Frame;
import dev.culebra.range.RangeLoops;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * What a loop does with the results of a strip of rows. It writes to a target, and gives the number of elements that it
 * wrote. {@link Lowering} makes this part of a tuned loop, and {@link #apply} does it for any other.
 */
public enum Ending {
    /** Writes each result as the target's type. It stops at one that a whole-number type cannot hold. */
    STORE,
    /** Writes the number of each row whose result is not zero, as an int. */
    FILTER,
    /** Writes the sum of each block of {@link #BLOCK} rows. */
    SUM,
    /** Writes the least result. Given rounding errors, it writes that of the result behind it. */
    MIN,
    /** Writes the greatest result, as {@link #MIN} does the least. */
    MAX;

    /** A sum is made of blocks of this many rows, as {@code sumDouble}'s is. */
    public static final int BLOCK = RangeLoops.BLOCK;

    /**
     * Ends a strip of at most {@link #BLOCK} rows.
     *
     * @param errors the rounding error of each result, or null if the results are to count as doubles
     * @param firstRow which row of the whole table the strip starts with
     */
    public int apply(double[] values, double @Nullable [] errors, int count, int firstRow, ColumnData target) {
        return switch (this) {
            case STORE -> target.write(values, errors, count);
            case FILTER -> filter(values, count, firstRow, target.memory);
            case SUM -> sum(values, count, target.memory);
            case MIN, MAX -> extreme(values, errors, count, target.memory);
        };
    }

    private static int filter(double[] values, int count, int firstRow, MemorySegment target) {
        int found = 0;
        for (int i = 0; i < count; i++) {
            // A store that the next row may overwrite costs less than a branch that is hard to predict.
            target.setAtIndex(JAVA_INT_UNALIGNED, found, firstRow + i);
            found += values[i] != 0 ? 1 : 0;
        }
        return found;
    }

    private static int sum(double[] values, int count, MemorySegment target) {
        double[] sums = new double[Frame.PARTIAL_SUMS];
        for (int i = 0; i < count; i++) RangeLoops.addTerm(sums, i, values[i]);
        for (int half = sums.length / 2; half > 0; half /= 2) {
            for (int k = 0; k < half; k++) sums[k] += sums[k + half];
        }
        target.set(JAVA_DOUBLE_UNALIGNED, 0, sums[0]);
        return 1;
    }

    private int extreme(double[] values, double @Nullable [] errors, int count, MemorySegment target) {
        double best = identity();
        for (int i = 0; i < count; i++) best = pick(best, values[i]);
        target.set(JAVA_DOUBLE_UNALIGNED, 0, best);
        if (errors == null) return 1;
        // Rounding keeps numbers in order, so errors matter only among the rows with the best double.
        double error = identity();
        for (int i = 0; i < count; i++) if (values[i] == best && beats(errors[i], error)) error = errors[i];
        target.setAtIndex(JAVA_DOUBLE_UNALIGNED, 1, Double.isInfinite(error) ? Double.NaN : error);
        return 2;
    }

    /** An error of NaN marks a plain double, which lacks nothing. */
    private boolean beats(double error, double best) {
        double mine = Double.isNaN(error) ? 0 : error;
        double other = Double.isNaN(best) ? 0 : best;
        return this == MIN ? mine < other : mine > other;
    }

    /** Returns the least or the greatest of no rows. */
    double identity() {
        return this == MIN ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY;
    }

    private double pick(double a, double b) {
        return this == MIN ? Math.min(a, b) : Math.max(a, b);
    }
}
