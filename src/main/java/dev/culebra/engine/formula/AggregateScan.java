package dev.culebra.engine.formula;

import dev.culebra.formula.ColumnData;
import dev.culebra.formula.Ending;

/** Computes several aggregates in one pass, so that each finds its strip in the cache. */
final class AggregateScan extends ColumnScan {
    private final StripJob[] jobs;

    /** A sum has a total for each block here. A minimum or a maximum has a value and its error for each strip. */
    private final double[][] partials;

    AggregateScan(Table table, StripJob[] jobs) {
        super(table, false, jobs);
        this.jobs = jobs;
        partials = new double[jobs.length][];
        for (int j = 0; j < jobs.length; j++) {
            partials[j] = new double[jobs[j].ending == Ending.SUM ? Math.ceilDiv(rows, Ending.BLOCK) : 2 * strips];
        }
    }

    @Override
    void process(Strip strip) {
        for (int j = 0; j < jobs.length; j++) {
            boolean isSum = jobs[j].ending == Ending.SUM;
            int first = isSum ? strip.from / Ending.BLOCK : 2 * strip.index;
            jobs[j].run(
                    strip, ColumnData.of(partials[j]).slice(first, isSum ? Math.ceilDiv(strip.rows, Ending.BLOCK) : 2));
        }
    }

    /** Returns the sum of job j, whose blocks are added in ascending order. */
    double sum(int j) {
        double sum = 0;
        for (double block : partials[j]) sum += block;
        return sum;
    }

    /** Returns the least or the greatest result of job j, as a whole number if it is known to be one. */
    ColumnData extreme(int j, TapeCode.Exactness exactness) {
        double[] values = new double[strips];
        double[] errors = new double[strips];
        for (int s = 0; s < strips; s++) {
            values[s] = partials[j][2 * s];
            errors[s] = partials[j][2 * s + 1];
        }
        double[] best = new double[2];
        jobs[j].ending.apply(values, errors, strips, 0, ColumnData.of(best));
        boolean mayBeWhole = exactness.isWhole() || exactness.rounding() != null;
        return mayBeWhole ? ColumnData.ofPair(best[0], best[1]) : ColumnData.ofDouble(best[0]);
    }
}
