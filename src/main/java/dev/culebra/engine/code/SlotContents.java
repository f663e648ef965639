package dev.culebra.engine.code;

import dev.culebra.binding.PathStep;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import org.jspecify.annotations.Nullable;

/** How an array or a segment looks to compiled code: a segment for its address, and its extent in the frame. */
public final class SlotContents {
    /** The size of a slot that holds null. */
    public static final long NULL_SIZE = -1;

    private SlotContents() {}

    public static int lengthOf(@Nullable Object contents) {
        return contents == null || contents instanceof MemorySegment ? 0 : Array.getLength(contents);
    }

    public static long sizeOf(@Nullable Object contents) {
        if (contents instanceof boolean[] array) return array.length;
        return contents == null ? NULL_SIZE : segmentOf(contents).byteSize();
    }

    public static MemorySegment segmentOf(@Nullable Object contents) {
        if (contents instanceof double[] array) return MemorySegment.ofArray(array);
        if (contents instanceof float[] array) return MemorySegment.ofArray(array);
        if (contents instanceof int[] array) return MemorySegment.ofArray(array);
        if (contents instanceof long[] array) return MemorySegment.ofArray(array);
        if (contents instanceof byte[] array) return MemorySegment.ofArray(array);
        if (contents instanceof short[] array) return MemorySegment.ofArray(array);
        if (contents instanceof char[] array) return MemorySegment.ofArray(array);
        if (contents instanceof boolean[] array) return segmentOf(PathStep.flags(array));
        return contents instanceof MemorySegment segment ? segment : MemorySegment.NULL;
    }

    /** Makes an array of primitives from the bytes that compiled code has kept for it. */
    public static Object arrayOf(Class<?> element, int length, MemorySegment bytes) {
        Object array = Array.newInstance(element, length);
        if (array instanceof boolean[] flags) {
            for (int k = 0; k < length; k++) flags[k] = (bytes.get(ValueLayout.JAVA_BYTE, k) & 1) != 0;
        } else {
            segmentOf(array).copyFrom(bytes);
        }
        return array;
    }
}
