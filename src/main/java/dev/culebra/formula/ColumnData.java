package dev.culebra.formula;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The values of one variable, or the place for the results. A column is <em>plain</em> if loops can use it as it is. Any
 * other is copied to or from a plain one, a strip at a time.
 */
public final class ColumnData {
    public static final ColumnData UNUSED = new ColumnData(ColumnType.UNUSED, MemorySegment.NULL, 0);

    public final ColumnType type;

    /** This is empty for a scalar and for a {@code boolean[]}. */
    public final MemorySegment memory;

    /** A scalar's value is here: a long if it is whole, and else the bits of a double. */
    private final long bits;

    /** No segment can be made of a {@code boolean[]}, so it is kept here. */
    private final boolean @Nullable [] flags;

    /** This is the layout of the elements if their bytes are not in the machine's order. */
    private final @Nullable ValueLayout swapped;

    private ColumnData(ColumnType type, MemorySegment memory, long bits) {
        this(type, memory, bits, null, null);
    }

    private ColumnData(
            ColumnType type,
            MemorySegment memory,
            long bits,
            boolean @Nullable [] flags,
            @Nullable ValueLayout swapped) {
        this.type = type;
        this.memory = memory;
        this.bits = bits;
        this.flags = flags;
        this.swapped = swapped;
    }

    /** Returns the column that an array, a segment, a number or a boolean stands for, or null for any other object. */
    public static @Nullable ColumnData of(Object values) {
        if (values instanceof double[] array) return of(array);
        if (values instanceof float[] array) return plain(ColumnType.FLOATS, MemorySegment.ofArray(array));
        if (values instanceof long[] array) return plain(ColumnType.LONGS, MemorySegment.ofArray(array));
        if (values instanceof int[] array) return plain(ColumnType.INTS, MemorySegment.ofArray(array));
        if (values instanceof short[] array) return plain(ColumnType.SHORTS, MemorySegment.ofArray(array));
        if (values instanceof char[] array) return plain(ColumnType.CHARS, MemorySegment.ofArray(array));
        if (values instanceof byte[] array) return plain(ColumnType.BYTES, MemorySegment.ofArray(array));
        if (values instanceof boolean[] array)
            return new ColumnData(ColumnType.BOOLEANS, MemorySegment.NULL, 0, array, null);
        if (values instanceof Number number) return ofNumber(number);
        if (values instanceof Boolean truth) return ofLong(truth ? 1 : 0);
        return values instanceof MemorySegment segment ? plain(typeOf(segment), segment) : null;
    }

    public static ColumnData of(double[] values) {
        return plain(ColumnType.DOUBLES, MemorySegment.ofArray(values));
    }

    /** Returns the column of a segment whose elements have a primitive layout. */
    public static ColumnData of(MemorySegment segment, ValueLayout layout) {
        boolean isSwapped = layout.byteSize() > 1 && layout.order() != ByteOrder.nativeOrder();
        return new ColumnData(
                ColumnType.holding(layout.carrier()), segment, 0, null, isSwapped ? layout.withByteAlignment(1) : null);
    }

    public static ColumnData plain(ColumnType type, MemorySegment memory) {
        return new ColumnData(type, memory, 0);
    }

    /** Returns a plain column of zeros. */
    public static ColumnData allocate(ColumnType type, int rows) {
        int words = (int) Math.ceilDiv((long) rows * type.bytes(), Long.BYTES);
        return plain(type, MemorySegment.ofArray(new long[words]));
    }

    /** An array of bytes serves as raw memory, so it says no more of its contents than native memory does. */
    private static ColumnType typeOf(MemorySegment segment) {
        Object array = segment.heapBase().orElse(null);
        if (array instanceof float[]) return ColumnType.FLOATS;
        if (array instanceof int[]) return ColumnType.INTS;
        if (array instanceof short[]) return ColumnType.SHORTS;
        if (array instanceof char[]) return ColumnType.CHARS;
        return array instanceof long[] ? ColumnType.LONGS : ColumnType.DOUBLES;
    }

    public static ColumnData ofDouble(double value) {
        return new ColumnData(ColumnType.ONE_DOUBLE, MemorySegment.NULL, Double.doubleToRawLongBits(value));
    }

    static ColumnData ofLong(long value) {
        return new ColumnData(
                value == (int) value ? ColumnType.ONE_INT : ColumnType.ONE_LONG, MemorySegment.NULL, value);
    }

    /** Returns the scalar for a double and its rounding error, which is NaN unless the number is whole. */
    public static ColumnData ofPair(double nearest, double error) {
        OptionalLong whole = ExactPairs.asLong(nearest, error);
        return whole.isPresent() ? ofLong(whole.getAsLong()) : ofDouble(nearest);
    }

    /** A number is whole if it is neither a Double nor a Float, and its value is a long. */
    private static ColumnData ofNumber(Number number) {
        double value = number.doubleValue();
        boolean mayBeLong = value == Math.rint(value) && Math.abs(value) <= ExactPairs.LONG_LIMIT;
        if (number instanceof Double || number instanceof Float || !mayBeLong) return ofDouble(value);
        long whole = number.longValue();
        return Double.compare((double) whole, value) == 0 ? ofLong(whole) : ofDouble(value);
    }

    /** Returns how many rows it has. A scalar has as many as are wanted. */
    public long rows() {
        if (flags != null) return flags.length;
        return type.hasMemory() ? memory.byteSize() / type.bytes() : Long.MAX_VALUE;
    }

    public boolean isPlain() {
        return flags == null && swapped == null;
    }

    /** Returns the same column with other memory. */
    public ColumnData over(MemorySegment other) {
        return new ColumnData(type, other, bits, flags, swapped);
    }

    /** Returns some rows of a plain column, in place. */
    public ColumnData slice(int from, int count) {
        return type.hasMemory() ? over(memory.asSlice(offsetOf(from), offsetOf(count))) : this;
    }

    private long offsetOf(int row) {
        return (long) row * type.bytes();
    }

    /** Copies {@code count} rows, from row {@code from}, to the start of a plain column of the same type. */
    public void copyTo(int from, ColumnData plain, int count) {
        if (flags != null) {
            for (int i = 0; i < count; i++) plain.memory.set(JAVA_BYTE, i, flags[from + i] ? (byte) 1 : 0);
        } else if (swapped != null) {
            ValueLayout own = swapped.withOrder(ByteOrder.nativeOrder());
            MemorySegment.copy(memory, swapped, offsetOf(from), plain.memory, own, 0, count);
        } else {
            MemorySegment.copy(memory, offsetOf(from), plain.memory, 0, offsetOf(count));
        }
    }

    /** Copies the first {@code count} rows of a plain column of the same type to row {@code from} and on. */
    public void copyFrom(ColumnData plain, int from, int count) {
        if (flags != null) {
            for (int i = 0; i < count; i++) flags[from + i] = plain.memory.get(JAVA_BYTE, i) != 0;
        } else if (swapped != null) {
            ValueLayout own = swapped.withOrder(ByteOrder.nativeOrder());
            MemorySegment.copy(plain.memory, own, 0, memory, swapped, offsetOf(from), count);
        } else {
            MemorySegment.copy(plain.memory, 0, memory, offsetOf(from), offsetOf(count));
        }
    }

    /** Returns a scalar as a loop takes it: as a long if {@code isExact}, and else as the bits of a double. */
    long input(boolean isExact) {
        return isExact || type == ColumnType.ONE_DOUBLE ? bits : Double.doubleToRawLongBits((double) bits);
    }

    /** Copies {@code count} rows of a plain column, from row {@code from}, as doubles to {@code into[at]} and on. */
    void read(int from, double[] into, int at, int count) {
        if (type == ColumnType.DOUBLES) {
            MemorySegment.copy(memory, JAVA_DOUBLE_UNALIGNED, offsetOf(from), into, at, count);
        } else if (type == ColumnType.FLOATS) {
            for (int i = 0; i < count; i++) into[at + i] = memory.getAtIndex(JAVA_FLOAT_UNALIGNED, from + i);
        } else if (type.hasMemory()) {
            for (int i = 0; i < count; i++) into[at + i] = (double) whole(from + i);
        } else {
            Arrays.fill(into, at, at + count, Double.longBitsToDouble(input(false)));
        }
    }

    /** Copies what {@link #read} loses of the same rows of a column of longs. */
    void readRoundingErrors(int from, double[] into, int at, int count) {
        for (int i = 0; i < count; i++) into[at + i] = ExactPairs.roundingError(whole(from + i));
    }

    private long whole(int row) {
        return switch (type) {
            case LONGS -> memory.getAtIndex(JAVA_LONG_UNALIGNED, row);
            case INTS -> memory.getAtIndex(JAVA_INT_UNALIGNED, row);
            case SHORTS -> memory.getAtIndex(JAVA_SHORT_UNALIGNED, row);
            case CHARS -> memory.getAtIndex(JAVA_CHAR_UNALIGNED, row);
            case BYTES -> memory.get(JAVA_BYTE, row);
            case BOOLEANS -> memory.get(JAVA_BYTE, row) != 0 ? 1 : 0;
            default -> bits;
        };
    }

    /**
     * Writes results to the start of a plain column, up to the first that it cannot hold, and returns how many it wrote.
     *
     * @param errors the rounding error of each result, or null if all are just doubles
     */
    int write(double[] values, double @Nullable [] errors, int count) {
        switch (type) {
            case DOUBLES -> MemorySegment.copy(values, 0, memory, JAVA_DOUBLE_UNALIGNED, 0, count);
            case FLOATS -> {
                for (int i = 0; i < count; i++) memory.setAtIndex(JAVA_FLOAT_UNALIGNED, i, (float) values[i]);
            }
            case BOOLEANS -> {
                for (int i = 0; i < count; i++) memory.set(JAVA_BYTE, i, values[i] != 0 ? (byte) 1 : 0);
            }
            default -> {
                for (int i = 0; i < count; i++) if (!writeWhole(i, values[i], errors == null ? 0 : errors[i])) return i;
            }
        }
        return count;
    }

    private boolean writeWhole(int row, double nearest, double error) {
        long value = ExactPairs.toLong(nearest, error);
        if (!ExactPairs.isLong(nearest, error) || type.access.element().cut(value) != value) return false;
        switch (type) {
            case LONGS -> memory.setAtIndex(JAVA_LONG_UNALIGNED, row, value);
            case INTS -> memory.setAtIndex(JAVA_INT_UNALIGNED, row, (int) value);
            case BYTES -> memory.set(JAVA_BYTE, row, (byte) value);
            default -> memory.setAtIndex(JAVA_SHORT_UNALIGNED, row, (short) value);
        }
        return true;
    }
}
