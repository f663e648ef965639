package dev.culebra.probe;

import java.lang.foreign.MemorySegment;
import java.util.List;

/** Tells how aligned a segment may be. One on the heap is only as aligned as the elements of its array, which it may hide. */
public final class SegmentAlignment {
    /** A segment of each of the heap's classes, over an array of one element. */
    private static final List<MemorySegment> SINGLE_ELEMENTS = List.of(
            MemorySegment.ofArray(new byte[1]),
            MemorySegment.ofArray(new short[1]),
            MemorySegment.ofArray(new char[1]),
            MemorySegment.ofArray(new int[1]),
            MemorySegment.ofArray(new float[1]),
            MemorySegment.ofArray(new long[1]),
            MemorySegment.ofArray(new double[1]));

    private SegmentAlignment() {}

    /** Gives the largest alignment that segments of this one's class allow, or 0 if the class does not tell. */
    public static long limitOf(MemorySegment segment) {
        if (segment.isNative()) return 1 << 30;
        long limit = 0;
        for (MemorySegment single : SINGLE_ELEMENTS) {
            if (single.getClass() != segment.getClass()) continue;
            if (limit != 0) return 0;
            limit = single.byteSize();
        }
        return limit;
    }
}
