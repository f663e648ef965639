package dev.culebra.formula;

/**
 * Some rows of every column, copied side by side into one array of doubles. It serves where native code cannot read
 * the columns in place: there are too many for one call, or one is a mapped file.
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
        void call(long[] inputs, Object[] slots);
    }

    private final Tape tape;
    private final int rows;
    private final int used;
    /** Each variable's copy has this place among the copies. Its rounding errors, if needed, have the next. */
    private final int[] places;

    public ColumnBatch(Tape tape) {
        this.tape = tape;
        places = new int[tape.variables.size()];
        int next = 0;
        for (int k = 0; k < places.length; k++) {
            places[k] = tape.firstUse(k) == Tape.UNUSED ? Tape.UNUSED : next++;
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

    /** Fills {@code out}, a batch at a time. */
    public void run(RowLoop loop, Columns columns, double[] out) {
        double[] copies = new double[used * stride()];
        double[] results = new double[rows];
        for (int from = 0; from < out.length; ) {
            int count = Math.min(rows, out.length - from);
            for (int k = 0; k < places.length; k++) {
                if (places[k] != Tape.UNUSED) columns.read(k, from, copies, start(k), count);
                if (tape.readsRoundingError(k)) columns.readRoundingErrors(k, from, copies, startOfErrors(k), count);
            }
            loop.call(new long[] {count}, new Object[] {results, copies});
            System.arraycopy(results, 0, out, from, count);
            from += count;
        }
    }
}
