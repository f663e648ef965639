package dev.culebra.staging;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Numbers objects by identity. Unlike the JDK's maps it boxes nothing, and it keeps its memory when it is cleared. */
final class IdentityTable {
    /** So few objects are quicker to compare than to hash. */
    private static final int FEW = 4;

    private @Nullable Object[] objects = new Object[FEW];

    /** Each entry is zero, or one more than the number of an object. */
    private int[] entries = new int[2 * FEW];

    private int size;

    int size() {
        return size;
    }

    void clear() {
        if (size > 0) Arrays.fill(entries, 0);
        size = 0;
    }

    /** Tells whether it holds just these objects, in this order, which shows that no two of them are the same. */
    boolean holdsExactly(@Nullable Object[] others, int count) {
        if (count != size) return false;
        for (int k = 0; k < count; k++) if (objects[k] != others[k]) return false;
        return true;
    }

    boolean contains(Object object) {
        if (size > FEW) return entries[placeOf(object)] != 0;
        for (int k = 0; k < size; k++) if (objects[k] == object) return true;
        return false;
    }

    /** Gives the object's number, which is the next one if the object is new. */
    int add(Object object) {
        if (size == objects.length) grow();
        int place = placeOf(object);
        if (entries[place] == 0) {
            objects[size] = object;
            entries[place] = ++size;
        }
        return entries[place] - 1;
    }

    private int placeOf(@Nullable Object object) {
        int mask = entries.length - 1;
        int place = System.identityHashCode(object) & mask;
        while (entries[place] != 0 && objects[entries[place] - 1] != object) place = (place + 1) & mask;
        return place;
    }

    private void grow() {
        objects = Arrays.copyOf(objects, 2 * size);
        entries = new int[4 * size];
        for (int k = 0; k < size; k++) entries[placeOf(objects[k])] = k + 1;
    }
}
