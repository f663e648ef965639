package dev.culebra.binding;

import dev.culebra.classfile.Primitives;
import java.lang.reflect.Array;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** How the work of reading a {@link AccessPath} grows with the data. */
public enum PathCost {
    /** The step takes constant time. */
    FIXED,
    /** The step copies the string, list or bit set that is its first operand. */
    COPY,
    /** The step takes constant time and only says which elements to stage, which holds for any part of the call. */
    WINDOW,
    /** As for a window, but the step gives the end of a strip. */
    STRIP,
    /** The step opens a {@link StagingArea}, which knows its own cost. */
    STAGE,
    /** The step may look through all of each operand. */
    SCAN;

    /** Gives the bytes that a step copied or looked through, given the paths' values by id. */
    long bytes(AccessPath step, @Nullable Object[] values) {
        return switch (this) {
            case FIXED, WINDOW, STRIP, STAGE -> 0;
            case COPY -> bytesIn(values[step.operands[0].id]);
            case SCAN -> {
                long bytes = 0;
                for (AccessPath operand : step.operands) bytes += bytesIn(values[operand.id]);
                yield bytes;
            }
        };
    }

    /**
     * Gives the size of a string, an array, a bit set or a plain list, where a reference counts as a word. Anything else has none.
     */
    public static long bytesIn(@Nullable Object data) {
        if (data instanceof String text) return (long) text.length() * Character.BYTES;
        if (data instanceof BitSet bits) return bits.size() / Byte.SIZE;
        if (data instanceof Object[] objects) return (long) objects.length * Long.BYTES;
        if (data instanceof List<?> list) return (long) list.size() * Long.BYTES;
        if (data == null || !data.getClass().isArray()) return 0;
        return (long) Array.getLength(data)
                * Primitives.elementOf(data.getClass().getComponentType()).bytes;
    }
}
