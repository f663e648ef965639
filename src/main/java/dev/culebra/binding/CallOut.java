package dev.culebra.binding;

/**
 * Something that Java does for native code in the middle of a run, by way of a fetch. Native code names it by a slot, which
 * holds an {@code Object[]} with the call-out as its one element.
 */
interface CallOut {
    /** Gives the array for the fetch's slot. It must not block. */
    Object answer(int request);

    static Object holding(CallOut callOut) {
        return new Object[] {callOut};
    }

    static CallOut heldBy(Object holder) {
        return (CallOut) ((Object[]) holder)[0];
    }
}
