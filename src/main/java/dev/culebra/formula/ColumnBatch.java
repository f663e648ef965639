package dev.culebra.formula;

import java.lang.foreign.MemorySegment;

/**
 * Some rows of every column, copied side by side into one array of doubles. It serves where there are too
 * many columns for one call.
 */
public final class ColumnBatch {
    /** The copies are passed in this slot. The output and the row count are passed as in a {@link ColumnLayout}. */
    static final int COLUMNS_SLOT = 1;

    /** An array of this many doubles fits the second-level cache. It is exceeded only to keep enough rows. */
    private static final int DOUBLES = 1 << 15;

    private static final int MIN_ROWS = 32;
    private static final int MAX_ROWS = 1024;
    private static final int DOUBLES_PER_CACHE_LINE = 8;

    /** Calls the row loop. */
    public interface RowLoop {
        void call(long[] inputs, MemorySegment[] slots);
    }

    private final Tape tape;
    private final int rows;
    private final int used;
    /** Each variable's copy has this place among the copies. Its rounding errors, if needed, have the next. */
    private final int[] places;

    public ColumnBatch(Tape tape) {
        this.tape = tape;
        places = new int[tape.variableLimit()];
        int next = 0;
        for (int k = 0; k < places.length; k++) {
            places[k] = tape.reads(k) ? next++ : -1;
            if (tape.readsRoundingError(k)) next++;
        }
        used = next;
        rows = Integer.highestOneBit(Math.clamp(DOUBLES / Math.max(1, used), MIN_ROWS, MAX_ROWS));
    }

    /** Returns the index at which a variable's rows start. */
    int start(int variable) {
        return places[variable] * stride();
    }

    /** Returns the index at which a variable's rounding errors start. */
    int startOfErrors(int variable) {
        return start(variable) + stride();
    }

    /** The gap keeps the columns from all falling into one cache set. */
    private int stride() {
        return rows + DOUBLES_PER_CACHE_LINE;
    }

    /** Writes the results of the first rows of some plain columns to a column of doubles, a batch at a time. */
    public void run(RowLoop loop, ColumnData[] columns, int allRows, ColumnData out) {
        double[] copies = new double[used * stride()];
        long[] inputs = new long[ColumnLayout.ROWS_INPUT + 1];
        for (int from = 0; from < allRows; ) {
            int count = Math.min(rows, allRows - from);
            for (int k = 0; k < places.length; k++) {
                if (tape.reads(k)) columns[k].read(from, copies, start(k), count);
                if (tape.readsRoundingError(k)) columns[k].readRoundingErrors(from, copies, startOfErrors(k), count);
            }
            inputs[ColumnLayout.ROWS_INPUT] = count;
            loop.call(inputs, new MemorySegment[] {out.slice(from, count).memory, MemorySegment.ofArray(copies)});
            from += count;
        }
    }
}
