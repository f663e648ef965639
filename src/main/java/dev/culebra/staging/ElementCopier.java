package dev.culebra.staging;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** Copies the elements of one array, list or string to a column or a set. */
final class ElementCopier {
    private ElementCopier() {}

    static int lengthOf(Object container) {
        if (container instanceof double[] numbers) return numbers.length;
        if (container instanceof String text) return text.length();
        return container.getClass().isArray() ? Array.getLength(container) : ((List<?>) container).size();
    }

    static void readPrimitives(Object container, int from, Object column, int at, int count) {
        // HotSpot copies a short row far sooner if it knows the type.
        if (container instanceof double[] numbers) {
            System.arraycopy(numbers, from, (double[]) column, at, count);
        } else if (container instanceof int[] numbers) {
            System.arraycopy(numbers, from, (int[]) column, at, count);
        } else if (container instanceof String text) {
            text.getChars(from, from + count, (char[]) column, at);
        } else {
            System.arraycopy(container, from, column, at, count);
        }
    }

    /** If another thread changes a list meanwhile, this may throw what the list does. */
    static void readReferences(Object container, int from, @Nullable Object[] objects, int at, int count) {
        if (!(container instanceof List<?> list)) {
            System.arraycopy(container, from, objects, at, count);
        } else if (at == 0 && list instanceof ArrayList) {
            // One bulk copy spares the collector's barrier on each store.
            List<?> part = from == 0 && count == list.size() ? list : list.subList(from, from + count);
            if (part.toArray(objects) != objects) throw new ConcurrentModificationException();
        } else if (list instanceof RandomAccess) {
            for (int k = 0; k < count; k++) objects[at + k] = list.get(from + k);
        } else {
            Iterator<?> elements = list.listIterator(from);
            for (int k = 0; k < count; k++) objects[at + k] = elements.next();
        }
    }
}
