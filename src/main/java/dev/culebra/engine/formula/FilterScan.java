package dev.culebra.engine.formula;

import dev.culebra.formula.ColumnData;
import dev.culebra.formula.ColumnType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Finds the rows whose result is not zero. */
final class FilterScan extends ColumnScan {
    private final StripJob job;
    private final int[][] parts;

    private FilterScan(Table table, StripJob job) {
        super(table, true, job);
        this.job = job;
        parts = new int[strips][];
    }

    /** Returns the numbers of those rows, in ascending order. */
    static int[] find(Table table, StripJob job) {
        FilterScan scan = new FilterScan(table, job);
        scan.complete();
        if (scan.strips == 1) return scan.parts[0];
        int count = 0;
        for (int[] part : scan.parts) count += part.length;
        int[] all = new int[count];
        int at = 0;
        for (int[] part : scan.parts) {
            System.arraycopy(part, 0, all, at, part.length);
            at += part.length;
        }
        return all;
    }

    @Override
    void process(Strip strip) {
        int[] found = strip.found();
        parts[strip.index] =
                Arrays.copyOf(found, job.run(strip, ColumnData.plain(ColumnType.INTS, MemorySegment.ofArray(found))));
    }
}
