package dev.culebra.engine.call;

import dev.culebra.probe.Scopes;
import dev.culebra.runtime.Segments;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** What must be true of a call's segments before native code may touch them. */
enum SegmentRule {
    /** A file that is truncated under native code kills the JVM. */
    NOT_MAPPED("uses a mapped file, or a segment that may reach one, which would kill the JVM if it were"
            + " truncated under native code\n"
            + "  Use Jit.engine().trustMappedFiles() if that cannot happen.") {
        @Override
        boolean holds(MemorySegment segment, @Nullable Object source, MemorySegment other, @Nullable Object its) {
            return !Segments.isMapped(segment, source);
        }
    },

    /** A strict engine could never run a segment for all of memory, so it refuses only the files that it can see. */
    NOT_SEEN_MAPPED(NOT_MAPPED.obstacle) {
        @Override
        boolean holds(MemorySegment segment, @Nullable Object source, MemorySegment other, @Nullable Object its) {
            return !Segments.isSeenMapped(segment, source);
        }
    },

    /** Compiled code tests for overlap by address, and so cannot see that two mappings are the same bytes. */
    NOT_MAPPED_TWICE(
            "writes a mapped file that it also reaches through another mapping\n" + "  Use slices of one mapping.") {
        @Override
        boolean holds(MemorySegment segment, @Nullable Object source, MemorySegment other, @Nullable Object its) {
            return !(Segments.isSeenMapped(segment, source)
                    && Segments.isSeenMapped(other, its)
                    && Segments.aliasUnseen(segment, other));
        }
    },

    /**
     * Another thread can close a shared arena while the code is paused. The code can then never be resumed, and the
     * fields that it keeps in registers would be lost.
     */
    NOT_SHARED("writes a field while it uses a shared arena, which another thread could close meanwhile\n"
            + "  Keep the value in a local variable or an array, or use Arena.ofAuto() or a confined arena.") {
        @Override
        boolean holds(MemorySegment segment, @Nullable Object source, MemorySegment other, @Nullable Object its) {
            return !Scopes.mayBeClosedByOthers(segment);
        }
    };

    /** What a kernel that breaks the rule does, and the remedy. */
    final String obstacle;

    SegmentRule(String obstacle) {
        this.obstacle = obstacle;
    }

    /** A rule about one segment ignores the other. */
    abstract boolean holds(MemorySegment segment, @Nullable Object source, MemorySegment other, @Nullable Object its);
}
