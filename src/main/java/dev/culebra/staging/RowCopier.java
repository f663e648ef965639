package dev.culebra.staging;

import org.jspecify.annotations.Nullable;

/** Copies between one class of arrays of primitives and a column. {@link RowCopierWriter} generates the subclasses. */
abstract class RowCopier {
    /**
     * Copies some rows of a set, and gives false if one is not of the class and the width.
     *
     * @param stride how far apart the elements of a row go, if the rows are transposed
     */
    abstract boolean read(@Nullable Object[] rows, int from, int to, int width, Object column, int stride);

    /** Copies a part of one array. Java's source has no way to copy between flags and bytes without a branch. */
    abstract void copyIn(Object array, int from, Object column, int at, int count);

    /** Copies the other way. A flag gets the lowest bit of its byte. */
    abstract void copyOut(Object column, int at, Object array, int from, int count);

    /** Stores the elements that differ from what they were. Another thread may own the others. */
    abstract void write(Object now, Object before, int at, Object array, int from, int count);
}
