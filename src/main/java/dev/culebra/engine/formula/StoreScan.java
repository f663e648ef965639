package dev.culebra.engine.formula;

import dev.culebra.formula.ColumnData;
import dev.culebra.formula.Query;
import dev.culebra.runtime.Segments;
import java.lang.foreign.MemorySegment;

/** Fills an output with a result for each row. */
final class StoreScan extends ColumnScan {
    private final Query query;
    private final StripJob job;
    private final ColumnData out;
    private final boolean isCopied;

    private StoreScan(Table table, Query query, StripJob job, ColumnData out, boolean isCopied) {
        super(table, isCopied, job);
        this.query = query;
        this.job = job;
        this.out = out;
        this.isCopied = isCopied;
    }

    /** The outcome is as if every column were read before anything is written. */
    static void fill(Table table, Query query, StripJob job, ColumnData out) {
        ColumnData[] columns = table.columns();
        for (int k = 0; k < columns.length; k++) {
            if (!job.loop.layout.hasSlot(k) || !isOverwrittenEarly(columns[k], table.rows(), out)) continue;
            ColumnData copy = ColumnData.allocate(columns[k].type, table.rows());
            columns[k].copyTo(0, copy, table.rows());
            columns[k] = copy;
        }
        new StoreScan(table, query, job, out, table.mustCopy(out)).complete();
    }

    /** Tells whether the output shares memory with a column, other than row for row. */
    private static boolean isOverwrittenEarly(ColumnData column, int rows, ColumnData out) {
        MemorySegment read = column.memory;
        MemorySegment written = out.memory;
        if (rows == 0 || read.isNative() != written.isNative() || read.byteSize() == 0 || written.byteSize() == 0)
            return false;
        if (read.address() == written.address() && column.type.bytes() == out.type.bytes()) return false;
        if (Segments.overlap(column.slice(0, rows).memory, written)) return true;
        return read.isNative()
                && Segments.isMapped(written, null)
                && Segments.isMapped(read, null)
                && Segments.aliasUnseen(read, written);
    }

    @Override
    void process(Strip strip) {
        ColumnData into = isCopied ? strip.results(out.type) : strip.inPlace(out);
        int written = job.run(strip, into);
        if (isCopied) Strip.lent(out).copyFrom(into, strip.from, written);
        if (written < strip.rows) throw query.cannotHold(strip.from + written, job.valueAt(strip, written), out.type);
    }
}
