package dev.culebra.engine.formula;

import dev.culebra.formula.ColumnData;
import dev.culebra.formula.ColumnType;
import dev.culebra.runtime.Segments;
import org.jspecify.annotations.Nullable;

/** One thread's window on a {@link ColumnScan}: some rows of each column, as plain columns, and the thread's buffers. */
final class Strip {
    /** Each column that a job reads has the strip's rows at its start. */
    final ColumnData[] columns;

    int index;
    int from;
    int rows;

    private final ColumnScan scan;
    private final int capacity;
    private double @Nullable [] values;
    private double @Nullable [] errors;
    private int @Nullable [] found;
    private @Nullable ColumnData results;

    Strip(ColumnScan scan) {
        this.scan = scan;
        capacity = Math.min(scan.stripRows, scan.rows);
        columns = scan.columns.clone();
        for (int k = 0; k < columns.length; k++) {
            if (scan.uses[k] == ColumnScan.Use.COPIED) columns[k] = ColumnData.allocate(columns[k].type, capacity);
        }
    }

    void moveTo(int number) {
        index = number;
        from = number * scan.stripRows;
        rows = Math.min(scan.stripRows, scan.rows - from);
        for (int k = 0; k < columns.length; k++) {
            if (scan.uses[k] == ColumnScan.Use.COPIED) lent(scan.columns[k]).copyTo(from, columns[k], rows);
            else if (scan.uses[k] == ColumnScan.Use.IN_PLACE) columns[k] = inPlace(scan.columns[k]);
        }
    }

    /** Returns the strip's rows of a plain column. */
    ColumnData inPlace(ColumnData whole) {
        return from == 0 ? lent(whole) : lent(whole).slice(from, rows);
    }

    /** Returns the column in a form that this thread may use while the caller waits for it. */
    static ColumnData lent(ColumnData column) {
        return column.memory.isAccessibleBy(Thread.currentThread())
                ? column
                : column.over(Segments.lend(column.memory));
    }

    double[] values() {
        if (values == null) values = new double[capacity];
        return values;
    }

    double[] errors() {
        if (errors == null) errors = new double[capacity];
        return errors;
    }

    /** Returns room for the number of every row. */
    int[] found() {
        if (found == null) found = new int[capacity];
        return found;
    }

    /** Returns room for the results, where they cannot be written in place. */
    ColumnData results(ColumnType type) {
        if (results == null) results = ColumnData.allocate(type, capacity);
        return results;
    }
}
