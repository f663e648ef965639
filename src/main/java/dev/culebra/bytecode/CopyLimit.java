package dev.culebra.bytecode;

import dev.culebra.bytecode.Assumption.Test;
import dev.culebra.bytecode.Ref.Bound;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the copies that native code reads in place of a string, a list of rows or a {@code boolean[]}. Java needs no
 * such copy, so a large one could exhaust a heap in which the program fits.
 */
final class CopyLimit {
    static final int BYTES = 16 << 20;

    private CopyLimit() {}

    /** Whether native code reads copies of such an array, or of its rows. */
    static boolean holdsBooleans(Class<?> type) {
        return type == boolean[].class || (type.isArray() && holdsBooleans(type.getComponentType()));
    }

    /** The rows of a nested array are copied one at a time. */
    static boolean allows(@Nullable Object source) {
        if (!(source instanceof Object[] rows)) return Cost.bytesIn(source) <= BYTES;
        for (Object row : rows) if (!allows(row)) return false;
        return true;
    }

    /** Assumes that the source is small enough to copy, and refuses the calls in which it is not. */
    static void assume(Paths paths, Bound source) {
        boolean isNew = paths.known(Accessor.COPYABLE, paths.pathOf(source)) == null;
        Path fits = paths.step(Accessor.COPYABLE, paths.pathOf(source));
        if (!paths.hasSample(fits)) {
            if (isNew) paths.assumptions.add(new Assumption(Test.BITS, new Path[] {fits}, true, false));
        } else if (paths.pin(fits, false) == 0) {
            throw exceededBy(source.type).forKernel("");
        }
    }

    static Refusal exceededBy(Class<?> type) {
        return new Refusal(
                "a " + Classes.nameOf(type) + " that needs a copy of more than " + (BYTES >> 20) + " MB",
                "Keep the data in an array of numbers, which needs no copy.");
    }
}
