package dev.culebra.binding;

import java.lang.reflect.Array;
import java.util.IdentityHashMap;

/** Makes the nested arrays that native code has kept flat. Each is made once, so that its rows keep their identity. */
public final class NestedArrays {
    private final IdentityHashMap<Object, Object> made = new IdentityHashMap<>(0);

    /** Gives the array at a position among those at some depth, where the whole has depth 0. */
    public Object arrayAt(Object flat, int[] lengths, int depth, int position) {
        Object whole = made.get(flat);
        if (whole == null) {
            whole = Array.newInstance(flat.getClass().getComponentType(), lengths);
            fill(whole, flat, 0);
            made.put(flat, whole);
        }
        return find(whole, lengths, depth, position);
    }

    /** Gives the place in the flat array after the elements that it took. */
    private static int fill(Object array, Object flat, int start) {
        if (!(array instanceof Object[] rows)) {
            System.arraycopy(flat, start, array, 0, Array.getLength(array));
            return start + Array.getLength(array);
        }
        int next = start;
        for (Object row : rows) next = fill(row, flat, next);
        return next;
    }

    private static Object find(Object whole, int[] lengths, int depth, int position) {
        if (depth == 0) return whole;
        int length = lengths[depth - 1];
        return ((Object[]) find(whole, lengths, depth - 1, position / length))[position % length];
    }
}
