package dev.culebra.binding;

import org.jspecify.annotations.Nullable;

/**
 * Something that Java does for native code in the middle of a run, by way of a fetch. Native code names it by a slot, which
 * holds an {@code Object[]} with the call-out as its one element.
 */
interface CallOut {
    /** Gives the array for the fetch's slot, or null if the heap is full. It must not block, and may be asked twice. */
    @Nullable
    Object answer(int request);

    static Object holding(CallOut callOut) {
        return new Object[] {callOut};
    }

    static CallOut heldBy(Object holder) {
        return (CallOut) ((Object[]) holder)[0];
    }
}
