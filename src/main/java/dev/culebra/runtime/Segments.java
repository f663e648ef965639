package dev.culebra.runtime;

import dev.culebra.runtime.AddressSpace.Mapping;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** What the FFM API does not say about users' segments. */
public final class Segments {
    /** A mapping lasts as long as its scope does. */
    private static final Map<MemorySegment.Scope, List<Mapping>> MAPPINGS = new WeakHashMap<>();

    private Segments() {}

    /** The same memory, for this thread to use while the owner of a confined segment waits for it. */
    @SuppressWarnings("restricted") // Native access is this package's job.
    public static MemorySegment lend(MemorySegment segment) {
        return segment.isAccessibleBy(Thread.currentThread()) ? segment : segment.reinterpret(Arena.global(), null);
    }

    /**
     * Whether a segment lies in a mapped file. The JDK forgets that in a view such as {@code map.asIntBuffer()}.
     *
     * @param source what the segment was got from, which may be a buffer
     */
    public static boolean isMapped(MemorySegment segment, @Nullable Object source) {
        if (segment.isMapped()) return true;
        if (!(source instanceof Buffer view) || source instanceof ByteBuffer || !view.isDirect()) return false;
        if (segment.byteSize() == 0) return false;
        Mapping mapping = AddressSpace.recent(segment.address());
        return mapping == null || !mapping.file().isEmpty();
    }

    /** Whether two {@link #isMapped mapped} segments may be the same bytes of a file at different addresses. */
    public static boolean aliasUnseen(MemorySegment a, MemorySegment b) {
        if (a.byteSize() == 0 || b.byteSize() == 0) return false;
        Mapping first = mappingOf(a);
        Mapping second = mappingOf(b);
        if (first == null || second == null) return true;
        if (!first.file().equals(second.file()) || first.origin() == second.origin()) return false;
        long distance = (b.address() - second.origin()) - (a.address() - first.origin());
        return distance < a.byteSize() && -distance < b.byteSize();
    }

    private static synchronized @Nullable Mapping mappingOf(MemorySegment segment) {
        List<Mapping> known = MAPPINGS.computeIfAbsent(segment.scope(), scope -> new ArrayList<>());
        long address = segment.address();
        for (Mapping mapping : known) {
            if (mapping.start() <= address && address < mapping.end()) return mapping;
        }
        Mapping found = AddressSpace.current(address);
        // Only the segment's own extent is kept: the kernel joins neighbouring mappings, whose scopes may differ.
        if (found != null) known.add(new Mapping(address, address + segment.byteSize(), found.file(), found.origin()));
        return found;
    }
}
