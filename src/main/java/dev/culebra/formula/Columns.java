package dev.culebra.formula;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one evaluation, one for each variable, checked so that the code that reads them needs no checks. Each
 * has every row. It follows that a column can share memory with the output only row for row: the output is a whole
 * array, so a segment that starts further into it is too short.
 */
public final class Columns {
    /** How a column holds its values. */
    public enum Kind {
        /** A {@code double[]} or a segment. */
        DOUBLES,
        FLOATS,
        INTS,
        LONGS,
        /** One number for every row. */
        SCALAR,
        /** The text never names the variable. */
        UNUSED
    }

    private final Kind[] kinds;
    private final Object[] columns;

    /** Throws a {@link Mistake} that names the first column that is missing, short or of a wrong type. */
    public Columns(Tape tape, Map<String, ?> byName, double[] out) {
        kinds = new Kind[tape.variables.size()];
        columns = new Object[kinds.length];
        for (int k = 0; k < kinds.length; k++) {
            kinds[k] = Kind.UNUSED;
            if (tape.firstUse(k) == Tape.UNUSED) continue;
            String name = tape.variables.get(k);
            Object column = byName.get(name);
            if (column == null) {
                String advice = Spelling.suggestion(
                        name,
                        byName.keySet().stream()
                                .filter(key -> !tape.variables.contains(key))
                                .toList());
                throw new Mistake(tape.firstUse(k), "there is no column " + Mistake.quote(name) + advice);
            }
            String problem = accept(k, column, out);
            if (problem != null) throw new Mistake(tape.firstUse(k), "column " + Mistake.quote(name) + " " + problem);
        }
    }

    /** The kinds of columns that are all {@code double[]}. */
    public static Kind[] allDoubles(Tape tape) {
        Kind[] kinds = new Kind[tape.variables.size()];
        for (int k = 0; k < kinds.length; k++) kinds[k] = tape.firstUse(k) == Tape.UNUSED ? Kind.UNUSED : Kind.DOUBLES;
        return kinds;
    }

    /** Takes a column, or says what is wrong with it. */
    private @Nullable String accept(int k, Object column, double[] out) {
        columns[k] = column;
        if (column instanceof double[] array) return accept(k, Kind.DOUBLES, array.length, out);
        if (column instanceof float[] array) return accept(k, Kind.FLOATS, array.length, out);
        if (column instanceof int[] array) return accept(k, Kind.INTS, array.length, out);
        if (column instanceof long[] array) return accept(k, Kind.LONGS, array.length, out);
        if (column instanceof Number number) {
            columns[k] = number.doubleValue();
            return accept(k, Kind.SCALAR, out.length, out);
        }
        if (column instanceof MemorySegment segment) return acceptSegment(k, segment, out);
        return "is a " + column.getClass().getTypeName()
                + "; it must be a double[], float[], int[], long[], MemorySegment of doubles, or Number";
    }

    private @Nullable String acceptSegment(int k, MemorySegment segment, double[] out) {
        if (!segment.scope().isAlive()) return "is a segment whose arena is closed";
        if (!segment.isAccessibleBy(Thread.currentThread())) return "is a segment confined to another thread";
        Object array = segment.heapBase().orElse(null);
        if (array instanceof float[] || array instanceof int[] || array instanceof long[]) {
            return "is a segment over a " + array.getClass().getTypeName() + ", not of doubles; pass the array itself";
        }
        return accept(k, Kind.DOUBLES, segment.byteSize() / Double.BYTES, out);
    }

    private @Nullable String accept(int k, Kind kind, long rows, double[] out) {
        kinds[k] = kind;
        return rows >= out.length
                ? null
                : "has " + rows + (rows == 1 ? " row" : " rows") + ", but the output has " + out.length;
    }

    /** By variable. The caller must not change it. */
    public Kind[] kinds() {
        return kinds;
    }

    double scalar(int variable) {
        return (Double) columns[variable];
    }

    /** The array or segment of a column that is not a scalar. */
    Object get(int variable) {
        return columns[variable];
    }

    public boolean hasMappedFile() {
        for (Object column : columns) {
            if (column instanceof MemorySegment segment && segment.isMapped()) return true;
        }
        return false;
    }

    /** Copies {@code count} rows of a column, from row {@code from}, as doubles to {@code into[at]} and on. */
    void read(int variable, int from, double[] into, int at, int count) {
        Object column = columns[variable];
        if (column instanceof double[] array) {
            System.arraycopy(array, from, into, at, count);
        } else if (column instanceof float[] array) {
            for (int i = 0; i < count; i++) into[at + i] = array[from + i];
        } else if (column instanceof int[] array) {
            for (int i = 0; i < count; i++) into[at + i] = array[from + i];
        } else if (column instanceof long[] array) {
            for (int i = 0; i < count; i++) into[at + i] = (double) array[from + i];
        } else if (column instanceof MemorySegment segment) {
            MemorySegment.copy(segment, ValueLayout.JAVA_DOUBLE_UNALIGNED, (long) from * Double.BYTES, into, at, count);
        } else {
            Arrays.fill(into, at, at + count, scalar(variable));
        }
    }
}
