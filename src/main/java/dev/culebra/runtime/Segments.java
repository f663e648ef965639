package dev.culebra.runtime;

import dev.culebra.runtime.Backing.Verdict;
import dev.culebra.runtime.OperatingSystem.Mapping;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import org.jspecify.annotations.Nullable;

/** Answers what the FFM API does not say about users' segments. Any size may be {@code Long.MAX_VALUE}. */
public final class Segments {
    private Segments() {}

    /** Gives the same memory, for this thread to use while the owner of a confined segment waits for it. */
    @SuppressWarnings("restricted") // Native access is this package's job.
    public static MemorySegment lend(MemorySegment segment) {
        return segment.isAccessibleBy(Thread.currentThread()) ? segment : segment.reinterpret(Arena.global(), null);
    }

    /** Tells whether two segments share a byte. The JDK's own test fails where address plus size overflows. */
    public static boolean overlap(MemorySegment a, MemorySegment b) {
        if (!a.isNative() || !b.isNative()) return a.asOverlappingSlice(b).isPresent();
        return overlap(b.address() - a.address(), a.byteSize(), b.byteSize());
    }

    /** The second range starts {@code distance} bytes after the first. Addresses wrap, as they do in native code. */
    private static boolean overlap(long distance, long firstSize, long secondSize) {
        if (firstSize == 0 || secondSize == 0) return false;
        return Long.compareUnsigned(distance, firstSize) < 0 || Long.compareUnsigned(-distance, secondSize) < 0;
    }

    /**
     * Tells whether a segment lies in a mapped file. The JDK forgets that after {@code reinterpret} or in a view such as
     * {@code map.asIntBuffer()}, and never knew it of a C pointer, so the operating system is asked. A segment that is
     * larger than its memory is judged by the mapping in which it starts. If it starts in none, it may reach any
     * file, and counts as mapped.
     *
     * @param source what the segment was got from; if that is a buffer, the answer is cached for the buffer
     */
    public static boolean isMapped(MemorySegment segment, @Nullable Object source) {
        return verdictOn(segment, source) != Verdict.MEMORY;
    }

    /** Tells what {@link #isMapped} does, but gives false for a segment that starts in no mapping. */
    public static boolean isSeenMapped(MemorySegment segment, @Nullable Object source) {
        return verdictOn(segment, source) == Verdict.FILE;
    }

    private static Verdict verdictOn(MemorySegment segment, @Nullable Object source) {
        if (segment.isMapped()) return Verdict.FILE;
        return segment.isNative() && segment.byteSize() > 0 ? backingOf(segment, source).verdict : Verdict.MEMORY;
    }

    /** Tells whether two {@link #isMapped mapped} segments may be the same bytes of a file at different addresses. */
    public static boolean aliasUnseen(MemorySegment a, MemorySegment b) {
        if (a.byteSize() == 0 || b.byteSize() == 0) return false;
        Mapping first = backingOf(a, null).file;
        Mapping second = backingOf(b, null).file;
        if (first == null || second == null) return true;
        if (!first.mayHaveSameFile(second) || first.origin() == second.origin()) return false;
        if (!OperatingSystem.HOST.tellsFileOffsets()) return true;
        return overlap((b.address() - second.origin()) - (a.address() - first.origin()), a.byteSize(), b.byteSize());
    }

    /** A buffer's segment is made afresh at each call, so there the buffer owns the answer. */
    private static Backing backingOf(MemorySegment segment, @Nullable Object source) {
        long address = segment.address();
        long size = segment.byteSize();
        Backing heap = Backing.inPinnedHeap(address, size);
        if (heap != null) return heap;
        if (source instanceof Buffer) return Backing.of(source, address, size);
        return Backing.of(segment, address, size);
    }
}
