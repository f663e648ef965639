package dev.culebra.staging;

import org.jspecify.annotations.Nullable;

/** Copies fields between the objects of one set and its columns. {@link FieldCopierWriter} generates the subclasses. */
abstract class FieldCopier {
    /**
     * Fills some positions of the set's columns, and of the sets that its fields lead to. Gives false if a reference is
     * not one of its set's variants. The arrays are those of {@link StagingBuffers}.
     */
    boolean read(@Nullable Object[][] objects, Object[] columns, @Nullable Object[] outsiders, int from, int to) {
        throw new AbstractMethodError();
    }

    /** Stores the values that differ from the originals. Another thread may own the others. */
    void write(@Nullable Object[][] objects, Object[] columns, Object[] originals, int from, int to) {
        throw new AbstractMethodError();
    }
}
