package dev.culebra.binding;

import dev.culebra.classfile.Classes;
import dev.culebra.classfile.Primitives;
import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a translation takes for granted of some paths; Java checks it before each call.
 *
 * @param expected the class, the boxed primitive or the private copy, where the test has one
 * @param isHint whether only {@code Jit.constant} asked for it
 */
@SuppressWarnings("ArrayRecordComponent")
public record Assumption(
        Test test, AccessPath[] paths, @Nullable Object expected, boolean isHint) {
    /** The kinds of assumption. */
    public enum Test {
        /** The path is null. */
        NULL,
        /** The path is not null, and has exactly the expected class. */
        CLASS,
        /** The primitive path has the raw bits of the expected value. */
        BITS,
        /** Both paths are one object, and not null. */
        SAME,
        /** No two of the paths are one object. */
        DISTINCT,
        /** The path, a primitive array, has the length and raw bits of the expected array. */
        CONTENTS
    }

    /** Gives the id of the last path that it needs. It must be checked before any later path is read. */
    public int after() {
        int last = 0;
        for (AccessPath path : paths) last = Math.max(last, path.id);
        return last;
    }

    /** Checks it slowly, given the paths' values by id. */
    public boolean holds(@Nullable Object[] values) {
        Object first = values[paths[0].id];
        return switch (test) {
            case NULL -> first == null;
            case CLASS -> first != null && first.getClass() == expected;
            case BITS -> Primitives.bitsOf(first) == Primitives.bitsOf(expected);
            case SAME -> first != null && first == values[paths[1].id];
            case DISTINCT -> areDistinct(values);
            case CONTENTS -> first != null && sameContents(first, Objects.requireNonNull(expected));
        };
    }

    private boolean areDistinct(@Nullable Object[] values) {
        for (int i = 1; i < paths.length; i++) {
            for (int j = 0; j < i; j++) if (values[paths[i].id] == values[paths[j].id]) return false;
        }
        return true;
    }

    /** Compares two primitive arrays of one class by raw bits. */
    public static boolean sameContents(Object array, Object copy) {
        if (array instanceof int[] a) return Arrays.equals(a, (int[]) copy);
        if (array instanceof long[] a) return Arrays.equals(a, (long[]) copy);
        if (array instanceof byte[] a) return Arrays.equals(a, (byte[]) copy);
        if (array instanceof short[] a) return Arrays.equals(a, (short[]) copy);
        if (array instanceof char[] a) return Arrays.equals(a, (char[]) copy);
        if (array instanceof boolean[] a) return Arrays.equals(a, (boolean[]) copy);
        if (Array.getLength(array) != Array.getLength(copy)) return false;
        // Arrays.equals takes all NaNs as one.
        long difference = 0;
        if (array instanceof double[] a && copy instanceof double[] b) {
            for (int k = 0; k < a.length; k++) {
                difference |= Double.doubleToRawLongBits(a[k]) ^ Double.doubleToRawLongBits(b[k]);
            }
        } else if (array instanceof float[] a && copy instanceof float[] b) {
            for (int k = 0; k < a.length; k++)
                difference |= Float.floatToRawIntBits(a[k]) ^ Float.floatToRawIntBits(b[k]);
        }
        return difference == 0;
    }

    @Override
    public String toString() {
        return switch (test) {
            case NULL -> paths[0] + " is null";
            case CLASS -> paths[0] + " is a " + Classes.nameOf((Class<?>) Objects.requireNonNull(expected));
            case BITS -> paths[0] + " is " + expected;
            case SAME -> paths[0] + " is the same object as " + paths[1];
            case DISTINCT -> Arrays.toString(paths) + " are different objects";
            case CONTENTS -> paths[0] + " has the same contents";
        };
    }
}
