package dev.culebra.binding;

import dev.culebra.classfile.Primitives;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/**
 * A nested array's rows, copied end to end before a call.
 *
 * @param form the rows' one length if it is small enough to specialise on, or else {@link #EVEN} or one of its kin
 * @param starts where each row starts and the last one ends
 */
@SuppressWarnings("ArrayRecordComponent")
public record Flat(int form, @Nullable Object elements, int[] starts) {
    /** All rows have one length. */
    public static final int EVEN = 0;

    public static final int JAGGED = -1;
    /** It is too large, or has a null row. */
    public static final int UNFIT = -2;

    private static final int MAX_BYTES = 256 * 1024;
    private static final int MAX_SPECIALISED_WIDTH = 4;
    private static final Flat NONE = new Flat(UNFIT, null, new int[0]);

    public static Flat of(@Nullable Object[] matrix) {
        try {
            return copyOf(matrix);
        } catch (OutOfMemoryError noRoom) {
            return NONE;
        }
    }

    /** Sees each row once, so another thread's changes cannot make the parts disagree. */
    private static Flat copyOf(@Nullable Object[] matrix) {
        Class<?> element = matrix.getClass().getComponentType().getComponentType();
        int limit = MAX_BYTES / Primitives.elementOf(element).bytes;
        if (matrix.length > MAX_BYTES / Long.BYTES) return NONE;
        @Nullable Object[] rows = matrix.clone();
        int[] starts = new int[rows.length + 1];
        boolean isEven = true;
        for (int k = 0; k < rows.length; k++) {
            Object row = rows[k];
            if (row == null || Array.getLength(row) > limit - starts[k]) return NONE;
            starts[k + 1] = starts[k] + Array.getLength(row);
            isEven &= Array.getLength(row) == starts[1];
        }
        Object elements = Array.newInstance(element, starts[rows.length]);
        for (int k = 0; k < rows.length; k++)
            System.arraycopy(rows[k], 0, elements, starts[k], starts[k + 1] - starts[k]);
        int width = rows.length == 0 ? 0 : starts[1];
        return new Flat(!isEven ? JAGGED : width <= MAX_SPECIALISED_WIDTH ? width : EVEN, elements, starts);
    }
}
