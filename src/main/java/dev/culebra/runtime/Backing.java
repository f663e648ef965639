package dev.culebra.runtime;

import dev.culebra.runtime.OperatingSystem.Mapping;
import java.lang.ref.WeakReference;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Says whether a file lies behind a range of native memory, and caches the operating system's answers.
 *
 * <p>An address can be freed and then given to a file at any time, so an answer is never kept for an address alone. It
 * is kept for an <em>owner</em>, an object that promises that the memory stays as it is, and only for the pages that the
 * owner was seen to cover. The cache refers to owners weakly. It takes no lock: a race can only lose an entry.
 *
 * <p>A heap of the C allocator needs no owner once it is pinned. That serves code which makes a new arena for each call.
 */
final class Backing extends WeakReference<Object> {
    /** A size from this up stands for "unknown", as that of a C pointer does. */
    private static final long UNBOUNDED = 1L << 40;

    private static final int MASK = 4095;

    /** An answer is filed under its owner and first page, in either of two neighbouring places. */
    private static final @Nullable Backing[] BY_PAGE = new Backing[MASK + 1];

    /** An owner's latest answer is also filed here, where it grows as slices move along a large segment. */
    private static final @Nullable Backing[] BY_OWNER = new Backing[MASK + 1];

    /** This holds the pinned heaps, by bits of their addresses. */
    private static final @Nullable Backing[] HEAPS = new Backing[MASK + 1];

    private static final int HEAP_SHIFT = 26;

    /** This says whether a file backs any of the range, or may for all that is known. */
    final boolean isFile;

    /** This is the mapping of the range's file; null unless it has just one. */
    final @Nullable Mapping file;

    // The range that was asked about.
    private final long address;
    private final long size;

    // The answer also holds for any range within these pages.
    private final long low;
    private final long high;

    private Backing(Object owner, long address, long size, long low, long high, boolean isFile, @Nullable Mapping file) {
        super(owner);
        this.address = address;
        this.size = size;
        this.low = low;
        this.high = high;
        this.isFile = isFile;
        this.file = file;
    }

    static Backing of(Object owner, long address, long size) {
        Backing heap = HEAPS[(int) (address >>> HEAP_SHIFT) & MASK];
        if (heap != null && heap.covers(address, size)) return heap;
        int hash = System.identityHashCode(owner);
        Backing known = BY_OWNER[hash & MASK];
        if (known != null && known.answers(owner, address, size)) return known;
        int place = (hash + (int) (address >>> 12) * 2) & MASK;
        known = BY_PAGE[place];
        if (known != null && known.answers(owner, address, size)) return known;
        known = BY_PAGE[place ^ 1];
        return known != null && known.answers(owner, address, size) ? known : ask(owner, address, size, hash, place);
    }

    private boolean answers(Object owner, long start, long bytes) {
        return (covers(start, bytes) || (start == address && bytes == size)) && refersTo(owner);
    }

    private boolean covers(long start, long bytes) {
        return start >= low && start < high && bytes <= high - start;
    }

    private static Backing ask(Object owner, long address, long size, int hash, int place) {
        List<Mapping> mappings;
        try {
            // Without a back end no native code runs, and the system cannot be asked.
            boolean canAsk = Cpu.host().level() > 0 && address > 0;
            long end = address + (size < UNBOUNDED ? size : 1);
            mappings = canAsk ? OperatingSystem.HOST.mappings(address, end) : List.of();
            if (!mappings.isEmpty()) notePinnedHeap(address, mappings.getFirst());
        } catch (NativeFailure e) {
            return new Backing(owner, address, size, 0, 0, true, null);
        }
        // A size that runs into unmapped addresses is no guide, and what follows the first mapping is a stranger's.
        boolean isSized = !mappings.isEmpty() && size <= mappings.getLast().end() - address;
        if (!isSized && mappings.size() > 1) mappings = throughFirstAccessible(mappings);
        Backing answer = judge(owner, address, size, isSized, mappings, BY_OWNER[hash & MASK]);
        // A file may yet be mapped over pages that are free or only reserved.
        boolean isLasting = address == 0 || !mappings.isEmpty();
        for (Mapping mapping : mappings) isLasting &= mapping.isAccessible();
        if (isLasting) {
            BY_OWNER[hash & MASK] = answer;
            BY_PAGE[place ^ 1] = BY_PAGE[place];
            BY_PAGE[place] = answer;
        }
        return answer;
    }

    private static void notePinnedHeap(long address, Mapping mapping) {
        int place = (int) (address >>> HEAP_SHIFT) & MASK;
        Mapping heap = HEAPS[place] == null ? OperatingSystem.HOST.pinHeap(mapping) : null;
        if (heap != null) HEAPS[place] = new Backing(HEAPS, 0, 0, heap.start(), heap.end(), false, null);
    }

    private static List<Mapping> throughFirstAccessible(List<Mapping> mappings) {
        int count = 1;
        while (count < mappings.size() && !mappings.get(count - 1).isAccessible()) count++;
        return mappings.subList(0, count);
    }

    private static Backing judge(
            Object owner, long address, long size, boolean isSized, List<Mapping> mappings, @Nullable Backing earlier) {
        Mapping file = null;
        boolean hasOneFile = true;
        boolean hasMemory = false;
        boolean isPastGuard = false;
        for (Mapping mapping : mappings) {
            isPastGuard |= hasMemory && !mapping.isAccessible();
            hasMemory |= mapping.isAccessible();
            // A private file beyond a guard page is a library that a generous size happens to reach.
            if (!mapping.isFile() || (isPastGuard && !mapping.isShared())) continue;
            hasOneFile &= file == null || (file.hasSameFile(mapping) && file.origin() == mapping.origin());
            file = mapping;
        }
        boolean isUniform = isSized && (file == null || mappings.size() == 1);
        long pageBytes = OperatingSystem.HOST.pageBytes();
        long low = isUniform ? address & -pageBytes : 0;
        long high = isUniform ? (address + size + pageBytes - 1) & -pageBytes : 0;
        if (isUniform && earlier != null && earlier.adjoins(owner, low, high, file)) {
            low = Math.min(low, earlier.low);
            high = Math.max(high, earlier.high);
        }
        return new Backing(owner, address, size, low, high, file != null, hasOneFile ? file : null);
    }

    /** Tells whether this answer is the same as one for some pages that touch its own. */
    private boolean adjoins(Object owner, long start, long end, @Nullable Mapping other) {
        boolean isAlike = other == null
                ? !isFile
                : file != null && file.hasSameFile(other) && file.origin() == other.origin();
        return isAlike && low < high && start <= high && low <= end && refersTo(owner);
    }
}
