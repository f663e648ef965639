package dev.culebra.engine;

import dev.culebra.bytecode.Path;
import dev.culebra.bytecode.Translation;
import dev.culebra.ir.Frame;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.LongBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How an array or a segment looks to compiled code: a segment for its address, and its extent in the frame. */
final class Slots {
    private Slots() {}

    /** Writes a slot's extent, and gives what to pass for it. */
    static MemorySegment fill(LongBuffer frame, int slot, @Nullable Object contents) {
        MemorySegment segment = segmentOf(contents);
        frame.put(Frame.length(slot), lengthOf(contents));
        frame.put(Frame.size(slot), contents == null ? -1 : segment.byteSize());
        return segment;
    }

    /** What a slot's segment is got from: a buffer, the object that holds it, or else the segment itself. */
    static Path sourceOf(Translation.Slot slot) {
        Path path = Objects.requireNonNull(slot.path());
        return path.operands.length == 0 ? path : path.operands[0];
    }

    static int lengthOf(@Nullable Object contents) {
        return contents == null || contents instanceof MemorySegment ? 0 : Array.getLength(contents);
    }

    static long sizeOf(@Nullable Object contents) {
        if (contents instanceof boolean[] array) return array.length;
        return contents == null ? -1 : segmentOf(contents).byteSize();
    }

    static MemorySegment segmentOf(@Nullable Object contents) {
        if (contents instanceof double[] array) return MemorySegment.ofArray(array);
        if (contents instanceof float[] array) return MemorySegment.ofArray(array);
        if (contents instanceof int[] array) return MemorySegment.ofArray(array);
        if (contents instanceof long[] array) return MemorySegment.ofArray(array);
        if (contents instanceof byte[] array) return MemorySegment.ofArray(array);
        if (contents instanceof short[] array) return MemorySegment.ofArray(array);
        if (contents instanceof char[] array) return MemorySegment.ofArray(array);
        if (contents instanceof boolean[] array) return MemorySegment.ofArray(bytesOf(array));
        return contents instanceof MemorySegment segment ? segment : MemorySegment.NULL;
    }

    /** No segment can be made of a {@code boolean[]}, so compiled code reads a copy. */
    static byte[] bytesOf(boolean[] array) {
        byte[] bytes = new byte[array.length];
        for (int k = 0; k < bytes.length; k++) bytes[k] = array[k] ? (byte) 1 : 0;
        return bytes;
    }
}
