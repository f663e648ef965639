package dev.culebra.formula;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The columns of one evaluation, one for each variable, checked so that the code that reads them needs no checks. Each
 * has every row. It follows that a column can share memory with the output only row for row: the output is a whole
 * array, so a segment that starts further into it is too short.
 */
public final class Columns {
    private final ColumnType[] types;
    private final Object[] columns;

    /** Throws a {@link Mistake} that names the first column that is missing, short or of a wrong type. */
    public Columns(Tape tape, Map<String, ?> byName, double[] out) {
        types = new ColumnType[tape.variables.size()];
        columns = new Object[types.length];
        for (int k = 0; k < types.length; k++) {
            types[k] = ColumnType.UNUSED;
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

    /** Returns the types that the columns would have if all were {@code double[]}. */
    public static ColumnType[] allDoubles(Tape tape) {
        ColumnType[] types = new ColumnType[tape.variables.size()];
        for (int k = 0; k < types.length; k++) {
            types[k] = tape.firstUse(k) == Tape.UNUSED ? ColumnType.UNUSED : ColumnType.DOUBLES;
        }
        return types;
    }

    /** Takes a column, or says what is wrong with it. */
    private @Nullable String accept(int k, Object column, double[] out) {
        columns[k] = column;
        if (column instanceof double[] array) return accept(k, ColumnType.DOUBLES, array.length, out);
        if (column instanceof float[] array) return accept(k, ColumnType.FLOATS, array.length, out);
        if (column instanceof int[] array) return accept(k, ColumnType.INTS, array.length, out);
        if (column instanceof long[] array) return accept(k, ColumnType.LONGS, array.length, out);
        if (column instanceof Number number) {
            columns[k] = asLongOrDouble(number);
            return accept(k, ColumnType.SCALAR, out.length, out);
        }
        if (column instanceof MemorySegment segment) return acceptSegment(k, segment, out);
        return "is a " + column.getClass().getTypeName()
                + "; it must be a double[], float[], int[], long[], MemorySegment of doubles, or Number";
    }

    /** Returns a Long if the number is neither a Double nor a Float and its value is a long, or else a Double. */
    private static Number asLongOrDouble(Number number) {
        if (number instanceof Long || number instanceof Double) return number;
        double value = number.doubleValue();
        boolean mayBeLong = value == Math.rint(value) && Math.abs(value) <= ExactPairs.LONG_LIMIT;
        if (number instanceof Float || !mayBeLong) return value;
        long whole = number.longValue();
        if (Double.compare((double) whole, value) != 0) return value;
        return whole;
    }

    private @Nullable String acceptSegment(int k, MemorySegment segment, double[] out) {
        if (!segment.scope().isAlive()) return "is a segment whose arena is closed";
        if (!segment.isAccessibleBy(Thread.currentThread())) return "is a segment confined to another thread";
        Object array = segment.heapBase().orElse(null);
        if (array instanceof float[] || array instanceof int[] || array instanceof long[]) {
            return "is a segment over a " + array.getClass().getTypeName() + ", not of doubles; pass the array itself";
        }
        return accept(k, ColumnType.DOUBLES, segment.byteSize() / Double.BYTES, out);
    }

    private @Nullable String accept(int k, ColumnType type, long rows, double[] out) {
        types[k] = type;
        return rows >= out.length
                ? null
                : "has " + rows + (rows == 1 ? " row" : " rows") + ", but the output has " + out.length;
    }

    /** Returns the type of each variable's column. The caller must not change the array. */
    public ColumnType[] types() {
        return types;
    }

    public boolean hasWholeNumbers() {
        for (int k = 0; k < types.length; k++) if (numberType(k) != NumberType.DOUBLE) return true;
        return false;
    }

    /** Returns which numbers each variable can hold. */
    public List<NumberType> numberTypes() {
        NumberType[] all = new NumberType[types.length];
        for (int k = 0; k < all.length; k++) all[k] = numberType(k);
        return Arrays.asList(all);
    }

    private NumberType numberType(int variable) {
        if (types[variable] == ColumnType.INTS) return NumberType.INT;
        if (types[variable] == ColumnType.LONGS) return NumberType.LONG;
        if (!(columns[variable] instanceof Long whole)) return NumberType.DOUBLE;
        return whole.longValue() == whole.intValue() ? NumberType.INT : NumberType.LONG;
    }

    /** Returns the Long or Double that serves every row of a variable. */
    Number scalar(int variable) {
        return (Number) columns[variable];
    }

    /** Returns the array, segment or number that was given for a variable, or null if the text never names it. */
    public Object get(int variable) {
        return columns[variable];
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
            Arrays.fill(into, at, at + count, scalar(variable).doubleValue());
        }
    }

    /** Copies what {@link #read} loses of the same rows of a column of longs. */
    void readRoundingErrors(int variable, int from, double[] into, int at, int count) {
        if (columns[variable] instanceof long[] array) {
            for (int i = 0; i < count; i++) into[at + i] = ExactPairs.roundingError(array[from + i]);
        } else {
            Arrays.fill(
                    into,
                    at,
                    at + count,
                    ExactPairs.roundingError(scalar(variable).longValue()));
        }
    }
}
