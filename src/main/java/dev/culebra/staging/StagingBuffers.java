package dev.culebra.staging;

import java.lang.reflect.Array;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The arrays that hold the copies for one call. They are kept for the next call, and grow when they must. */
final class StagingBuffers {
    /** Thrown when a call would copy more than {@link StagingPlan#MAX_BYTES}. */
    static final class TooLarge extends RuntimeException {
        private static final long serialVersionUID = 1;

        TooLarge() {
            super(null, null, false, false);
        }
    }

    private static final Object[] NONE = {};

    /** By the number of a column, this has its array. */
    final Object[] columns;

    /** By the number of a column that is written, this has the values that it started with. */
    final Object[] originals;

    /** By the number of a set, this has its references if it keeps them. */
    final @Nullable Object[][] objects;

    private final int[] capacities;
    private final int[] counts;
    private long bytes;

    StagingBuffers(StagingPlan plan) {
        columns = new Object[plan.columns.size()];
        originals = new Object[columns.length];
        for (Column column : plan.columns) columns[column.number] = originals[column.number] = allocate(column, 0);
        objects = new Object[plan.sets.size()][];
        Arrays.fill(objects, NONE);
        counts = new int[objects.length];
        capacities = new int[columns.length];
    }

    private static Object allocate(Column column, int length) {
        return Array.newInstance(column.storage().getComponentType(), length);
    }

    void startCall() {
        bytes = 0;
    }

    /** Gives how much this call has copied so far. */
    long bytes() {
        return bytes;
    }

    @Nullable
    Object[] objectsOf(StagedSet set) {
        return objects[set.number];
    }

    int countOf(StagedSet set) {
        return counts[set.number];
    }

    /** Makes room for so many values in a column, and gives its array. */
    Object reserve(Column column, long count) {
        charge(count * column.bytes);
        int held = capacities[column.number];
        if (held < count) {
            // The old arrays may go before the new ones are made.
            columns[column.number] = originals[column.number] = NONE;
            capacities[column.number] = -1;
            columns[column.number] = allocate(column, roomFor(count, held));
            if (column.isWritten) originals[column.number] = allocate(column, roomFor(count, held));
            capacities[column.number] = roomFor(count, held);
        }
        return columns[column.number];
    }

    /** Gives a set so many positions, with room for its references if it keeps them. */
    void reserve(StagedSet set, long count) {
        charge(count * Integer.BYTES);
        counts[set.number] = (int) count;
        int held = objects[set.number].length;
        if (set.keepsObjects && held < count) objects[set.number] = new Object[roomFor(count, held)];
    }

    /** A collection that has grown will probably grow again. */
    private static int roomFor(long count, int held) {
        return (int) (held == 0 ? count : count + count / 4);
    }

    private void charge(long more) {
        bytes += more;
        if (bytes > StagingPlan.MAX_BYTES) throw new TooLarge();
    }

    /** Keeps the first values of a column that has been filled, if it is written. */
    void keepOriginal(Column column, int count) {
        if (column.isWritten) System.arraycopy(columns[column.number], 0, originals[column.number], 0, count);
    }
}
