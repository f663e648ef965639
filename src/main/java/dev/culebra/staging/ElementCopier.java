package dev.culebra.staging;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import java.util.RandomAccess;
import org.jspecify.annotations.Nullable;

/** Copies the elements of one array, list or string to a column or a set, and the changed ones back. */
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
        } else if (container instanceof boolean[] flags) {
            byte[] bytes = (byte[]) column;
            // HotSpot vectorises only the first of these loops.
            if (at == 0 && from == 0) for (int k = 0; k < count; k++) bytes[k] = flags[k] ? (byte) 1 : 0;
            else for (int k = 0; k < count; k++) bytes[at + k] = flags[from + k] ? (byte) 1 : 0;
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

    /** Stores the elements that differ from what they were. Another thread may own the others. */
    static void writePrimitives(Object now, Object before, int at, Object array, int from, int count) {
        if (array instanceof double[] a) storeChanged((double[]) now, (double[]) before, at, a, from, count);
        else if (array instanceof int[] a) storeChanged((int[]) now, (int[]) before, at, a, from, count);
        else if (array instanceof float[] a) storeChanged((float[]) now, (float[]) before, at, a, from, count);
        else if (array instanceof long[] a) storeChanged((long[]) now, (long[]) before, at, a, from, count);
        else if (array instanceof byte[] a) storeChanged((byte[]) now, (byte[]) before, at, a, from, count);
        else if (array instanceof char[] a) storeChanged((char[]) now, (char[]) before, at, a, from, count);
        else if (array instanceof short[] a) storeChanged((short[]) now, (short[]) before, at, a, from, count);
        else storeChanged((byte[]) now, (byte[]) before, at, (boolean[]) array, from, count);
    }

    private static void storeChanged(double[] now, double[] before, int at, double[] array, int from, int count) {
        for (int k = 0; k < count; k++) {
            if (Double.doubleToRawLongBits(now[at + k]) != Double.doubleToRawLongBits(before[at + k]))
                array[from + k] = now[at + k];
        }
    }

    private static void storeChanged(int[] now, int[] before, int at, int[] array, int from, int count) {
        for (int k = 0; k < count; k++) {
            if (now[at + k] != before[at + k]) array[from + k] = now[at + k];
        }
    }

    private static void storeChanged(float[] now, float[] before, int at, float[] array, int from, int count) {
        for (int k = 0; k < count; k++) {
            if (Float.floatToRawIntBits(now[at + k]) != Float.floatToRawIntBits(before[at + k]))
                array[from + k] = now[at + k];
        }
    }

    private static void storeChanged(long[] now, long[] before, int at, long[] array, int from, int count) {
        for (int k = 0; k < count; k++) {
            if (now[at + k] != before[at + k]) array[from + k] = now[at + k];
        }
    }

    private static void storeChanged(byte[] now, byte[] before, int at, byte[] array, int from, int count) {
        for (int k = 0; k < count; k++) {
            if (now[at + k] != before[at + k]) array[from + k] = now[at + k];
        }
    }

    private static void storeChanged(char[] now, char[] before, int at, char[] array, int from, int count) {
        for (int k = 0; k < count; k++) {
            if (now[at + k] != before[at + k]) array[from + k] = now[at + k];
        }
    }

    private static void storeChanged(short[] now, short[] before, int at, short[] array, int from, int count) {
        for (int k = 0; k < count; k++) {
            if (now[at + k] != before[at + k]) array[from + k] = now[at + k];
        }
    }

    private static void storeChanged(byte[] now, byte[] before, int at, boolean[] array, int from, int count) {
        for (int k = 0; k < count; k++) {
            if (now[at + k] != before[at + k]) array[from + k] = now[at + k] != 0;
        }
    }
}
