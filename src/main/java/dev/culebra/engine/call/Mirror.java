package dev.culebra.engine.call;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.culebra.engine.code.SlotContents;
import dev.culebra.ir.Frame;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;

/**
 * A copy of an array in native memory, laid out as {@link Frame#MIRRORED_LENGTH} says. That of a nested array holds the
 * addresses of its rows' mirrors.
 */
public final class Mirror {
    /** A cache line, so that vectors are aligned too. */
    private static final int HEADER_BYTES = 64;

    final Object array;
    public final MemorySegment elements;
    /** As they were when copied. Only what differs is written back, since other threads may own the rest. */
    private final MemorySegment original;

    public Mirror(Object array, Arena arena) {
        MemorySegment contents = SlotContents.segmentOf(array);
        MemorySegment block = arena.allocate(HEADER_BYTES + bytesFor(array), HEADER_BYTES);
        block.set(JAVA_LONG, HEADER_BYTES + Frame.MIRRORED_LENGTH * Long.BYTES, Array.getLength(array));
        block.set(JAVA_LONG, HEADER_BYTES + Frame.MIRRORED_SIZE * Long.BYTES, contents.byteSize());
        this.array = array;
        this.elements = block.asSlice(HEADER_BYTES);
        this.original = arena.allocate(contents.byteSize()).copyFrom(contents);
        elements.copyFrom(original);
    }

    static long bytesFor(Object array) {
        return array instanceof Object[] rows ? (long) rows.length * Long.BYTES : SlotContents.sizeOf(array);
    }

    /** Lets native code find a row of this nested array. */
    void link(int index, Mirror row) {
        elements.setAtIndex(JAVA_LONG, index, row.elements.address());
    }

    public void writeBack() {
        long size = original.byteSize();
        for (long end = 0; end < size; ) {
            long unchanged = MemorySegment.mismatch(elements, end, size, original, end, size);
            if (unchanged < 0) return;
            long width = size / Array.getLength(array);
            long start = (end + unchanged) & -width;
            end = start + width;
            while (end < size && differs(end, width)) end += width;
            MemorySegment.copy(elements, start, SlotContents.segmentOf(array), start, end - start);
        }
    }

    private boolean differs(long offset, long bytes) {
        for (long k = offset; k < offset + bytes; k++) {
            if (elements.get(JAVA_BYTE, k) != original.get(JAVA_BYTE, k)) return true;
        }
        return false;
    }
}
