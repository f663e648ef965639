package dev.culebra.analysis;

import org.jspecify.annotations.Nullable;

/** Gives an analysis the numbers and arrays that were bound for one call. */
public interface BoundValues {
    /** Gives a word of the {@link Frame}: an input, or a slot's length or size. */
    long word(int index);

    /** Gives what a slot holds. Only Java arrays are looked into, arrays of arrays among them. */
    @Nullable
    Object array(int slot);

    /** Tells whether the arrays or segments in two different slots share any byte. */
    boolean overlap(int slot, int other);
}
