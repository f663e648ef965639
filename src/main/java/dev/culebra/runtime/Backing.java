package dev.culebra.runtime;

import dev.culebra.runtime.OperatingSystem.Mapping;
import java.lang.ref.WeakReference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a file lies behind a range of native memory, and caches the operating system's answers.
 *
 * <p>An address can be freed and then given to a file at any time, so an answer is never kept for an address alone. Nor
 * is it kept for a scope, since {@code reinterpret} gives any scope to any memory. It is kept for one segment or buffer,
 * its <em>owner</em>, which the program may not use once the memory is gone. The cache refers to owners weakly. It takes
 * no lock: a race can only lose an entry.
 *
 * <p>A heap of the C allocator needs no owner once it is pinned. That serves code which makes a new arena, slice or
 * pointer for each call.
 */
final class Backing extends WeakReference<Object> {
    enum Verdict {
        /** No file backs any of the range. */
        MEMORY,
        /** A file backs some of it, or the system would not say. */
        FILE,
        /** The range starts in no mapping, as a segment for all of memory does, so it may be used to reach any file. */
        ANYWHERE
    }

    /** A size from this up stands for "unknown", as that of a C pointer does. */
    private static final long UNBOUNDED = 1L << 40;

    private static final int MASK = 4095;
    private static final int HEAP_SHIFT = 26;

    /** An answer is filed under its owner's hash code, in either of two neighbouring places. */
    private static final @Nullable Backing[] BY_OWNER = new Backing[MASK + 1];

    /** A pinned heap is filed under some bits of its address. */
    private static final @Nullable Backing[] HEAPS = new Backing[MASK + 1];

    final Verdict verdict;

    /** This is the mapping of the range's file, or null unless it has just one. */
    final @Nullable Mapping file;

    private final long address;
    private final long size;

    private Backing(Object owner, long address, long size, Verdict verdict, @Nullable Mapping file) {
        super(owner);
        this.address = address;
        this.size = size;
        this.verdict = verdict;
        this.file = file;
    }

    /** Gives the answer for a range that lies in a pinned heap, or else null. */
    static @Nullable Backing inPinnedHeap(long address, long size) {
        Backing heap = HEAPS[(int) (address >>> HEAP_SHIFT) & MASK];
        if (heap == null) return null;
        long offset = address - heap.address;
        return offset >= 0 && offset < heap.size && size <= heap.size - offset ? heap : null;
    }

    static Backing of(Object owner, long address, long size) {
        int place = System.identityHashCode(owner) & MASK;
        Backing known = BY_OWNER[place];
        if (known != null && known.answers(owner, address, size)) return known;
        known = BY_OWNER[place ^ 1];
        return known != null && known.answers(owner, address, size) ? known : ask(owner, address, size, place);
    }

    private boolean answers(Object owner, long start, long bytes) {
        return start == address && bytes == size && refersTo(owner);
    }

    private static Backing ask(Object owner, long address, long size, int place) {
        // Without a back end no native code runs, and the system cannot be asked.
        if (Cpu.host().level() == 0) return remember(place, new Backing(owner, address, size, Verdict.MEMORY, null));
        if (address <= 0) return remember(place, new Backing(owner, address, size, Verdict.ANYWHERE, null));
        List<Mapping> mappings;
        try {
            mappings = OperatingSystem.HOST.mappings(address, address + (size < UNBOUNDED ? size : 1));
            if (mappings.isEmpty()) return new Backing(owner, address, size, Verdict.ANYWHERE, null);
            notePinnedHeap(address, mappings.getFirst());
        } catch (NativeFailure e) {
            return new Backing(owner, address, size, Verdict.FILE, null);
        }
        // A size that runs into unmapped addresses is no guide, and what follows the first mapping is a stranger's.
        if (size > mappings.getLast().end() - address) {
            if (!mappings.getFirst().isAccessible()) return new Backing(owner, address, size, Verdict.ANYWHERE, null);
            mappings = mappings.subList(0, 1);
        }
        Backing answer = judge(owner, address, size, mappings);
        // A file may yet be mapped over pages that are only reserved.
        for (Mapping mapping : mappings) if (!mapping.isAccessible()) return answer;
        return remember(place, answer);
    }

    private static Backing remember(int place, Backing answer) {
        BY_OWNER[place ^ 1] = BY_OWNER[place];
        BY_OWNER[place] = answer;
        return answer;
    }

    private static void notePinnedHeap(long address, Mapping mapping) {
        int place = (int) (address >>> HEAP_SHIFT) & MASK;
        Mapping heap = HEAPS[place] == null ? OperatingSystem.HOST.pinHeap(mapping) : null;
        if (heap != null)
            HEAPS[place] = new Backing(HEAPS, heap.start(), heap.end() - heap.start(), Verdict.MEMORY, null);
    }

    private static Backing judge(Object owner, long address, long size, List<Mapping> mappings) {
        Mapping file = null;
        boolean hasOneFile = true;
        boolean hasMemory = false;
        boolean isPastGuard = false;
        for (Mapping mapping : mappings) {
            isPastGuard |= hasMemory && !mapping.isAccessible();
            hasMemory |= mapping.isAccessible();
            // A private file beyond a guard page is a library that a generous size happens to reach.
            if (!mapping.isFile() || (isPastGuard && !mapping.isShared())) continue;
            hasOneFile &= file == null || (file.mayHaveSameFile(mapping) && file.origin() == mapping.origin());
            file = mapping;
        }
        return new Backing(
                owner, address, size, file == null ? Verdict.MEMORY : Verdict.FILE, hasOneFile ? file : null);
    }
}
