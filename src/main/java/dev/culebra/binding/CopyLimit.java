package dev.culebra.binding;

import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Refusal;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the copies that are made outside staging: of a list of rows that are fetched, of a fetched {@code boolean[]},
 * and of a new one that Java sees. Java needs no such copy, so a large one could exhaust a heap in which the program fits.
 */
public final class CopyLimit {
    public static final int BYTES = 16 << 20;

    private CopyLimit() {}

    /** Tells whether native code reads copies of such an array, or of its rows. */
    public static boolean holdsBooleans(Class<?> type) {
        return type == boolean[].class || (type.isArray() && holdsBooleans(type.getComponentType()));
    }

    /** The rows of a nested array are copied one at a time. */
    static boolean allows(@Nullable Object source) {
        if (!(source instanceof Object[] rows)) return PathCost.bytesIn(source) <= BYTES;
        for (Object row : rows) if (!allows(row)) return false;
        return true;
    }

    public static Refusal exceededBy(Class<?> type) {
        return new Refusal(
                "a " + Classes.nameOf(type) + " that needs a copy of more than " + (BYTES >> 20) + " MB",
                "Keep the data in an array of numbers, which needs no copy.");
    }
}
