package dev.culebra.runtime;

import dev.culebra.runtime.OperatingSystem.Protection;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Executable memory, handed out in runs of pages from large chunks. No page is ever both writable and executable.
 *
 * <p>A function that is worth tuning has its own run, which is written and then made executable. Functions that are
 * made in microseconds share a run, in a {@link CodeArea} to which the system adds each while the others may be
 * running. A run is freed when all its functions are dead.
 *
 * <p>A free run is emptied but keeps its mapping and protection until it is reused, because holes would split the chunk
 * into more mappings than {@code vm.max_map_count} allows. A dead chunk is unmapped.
 */
@SuppressWarnings("restricted") // Native access is this package's job.
public final class CodeMemory {
    private static final int PAGE_BYTES = OperatingSystem.HOST.pageBytes();
    private static final int CHUNK_PAGES = 256;

    /** An area takes a file descriptor, so it is larger. */
    private static final int AREA_PAGES = 1024;

    /** Fewer pages would be freed at more cost, and more would let one survivor hold on to more memory. */
    private static final int SHARED_RUN_PAGES = 4;

    private static final int ALIGNMENT = 64;

    private static final List<Chunk> CHUNKS = new ArrayList<>();

    // The next shared function goes into this run, whose segment keeps it from being freed meanwhile.
    private static @Nullable PageRun openRun;
    private static MemorySegment openMemory = MemorySegment.NULL;
    private static long openBytesUsed;

    /** This is set once the system has refused a code area, as one with a strict policy does. */
    private static boolean isSharingDenied;

    private CodeMemory() {}

    private static final class Chunk {
        final int pages;
        final long address;
        final BitSet used = new BitSet();

        /** This is null if the chunk is ordinary memory. */
        final @Nullable CodeArea area;

        /** This holds each run, by its first page. The JDK's cleaner may hold them only weakly. */
        final @Nullable PageRun[] runs;

        Chunk(int pages, boolean isShared) {
            this.pages = pages;
            this.runs = new PageRun[pages];
            this.area = isShared ? OperatingSystem.HOST.mapCode((long) pages * PAGE_BYTES) : null;
            this.address = area != null ? area.address() : OperatingSystem.HOST.map((long) pages * PAGE_BYTES);
        }

        /** Gives the first of {@code count} free pages in a row, or -1. */
        int findRoom(int count) {
            int first = used.nextClearBit(0);
            while (first + count <= pages) {
                int taken = used.nextSetBit(first);
                if (taken < 0 || taken >= first + count) return first;
                first = used.nextClearBit(taken);
            }
            return -1;
        }
    }

    /** Some pages in a row, and the action that frees them. */
    private record PageRun(Chunk chunk, int first, int count) implements Consumer<MemorySegment> {
        long address() {
            return chunk.address + (long) first * PAGE_BYTES;
        }

        long bytes() {
            return (long) count * PAGE_BYTES;
        }

        /** Gives a segment of the first bytes, whose death frees the run. */
        MemorySegment segment(long size) {
            return MemorySegment.ofAddress(address()).reinterpret(size, Arena.ofAuto(), Cleanups.detach(this));
        }

        @Override
        public void accept(MemorySegment dead) {
            free(this);
        }
    }

    /**
     * Makes code executable, at the start of a page. It stays so while the segment or a slice of it is reachable, which
     * a downcall to it ensures.
     *
     * @throws NativeFailure if the operating system refuses
     */
    public static MemorySegment install(byte[] code) {
        PageRun run = allocate(Math.ceilDiv(code.length, PAGE_BYTES), false);
        MemorySegment segment = run.segment(code.length);
        OperatingSystem.HOST.protect(run.address(), run.bytes(), Protection.READ_WRITE);
        segment.copyFrom(MemorySegment.ofArray(code));
        OperatingSystem.HOST.protect(run.address(), run.bytes(), Protection.READ_EXECUTE);
        return segment;
    }

    /**
     * Does what {@link #install} does, with one system call and at a multiple of 64 in pages that other functions have
     * too. Profilers cannot name such code.
     */
    public static synchronized MemorySegment installShared(byte[] code) {
        if (openRun == null || openBytesUsed + code.length > openRun.bytes()) {
            if (isSharingDenied) return install(code);
            try {
                openRun = allocate(Math.max(SHARED_RUN_PAGES, Math.ceilDiv(code.length, PAGE_BYTES)), true);
            } catch (NativeFailure e) {
                isSharingDenied = true;
                return install(code);
            }
            openMemory = openRun.segment(openRun.bytes());
            openBytesUsed = 0;
        }
        MemorySegment segment = openMemory.asSlice(openBytesUsed, code.length);
        openBytesUsed += (code.length + ALIGNMENT - 1) & -ALIGNMENT;
        Objects.requireNonNull(openRun.chunk.area).write(segment.address() - openRun.chunk.address, code);
        return segment;
    }

    private static synchronized PageRun allocate(int count, boolean isShared) {
        int usualPages = isShared ? AREA_PAGES : CHUNK_PAGES;
        for (int k = 0; ; k++) {
            if (k == CHUNKS.size()) CHUNKS.add(new Chunk(Math.ceilDiv(count, usualPages) * usualPages, isShared));
            Chunk chunk = CHUNKS.get(k);
            int first = (chunk.area != null) == isShared ? chunk.findRoom(count) : -1;
            if (first >= 0) {
                chunk.used.set(first, first + count);
                PageRun run = new PageRun(chunk, first, count);
                chunk.runs[first] = run;
                return run;
            }
        }
    }

    private static synchronized void free(PageRun run) {
        Chunk chunk = run.chunk;
        chunk.runs[run.first] = null;
        chunk.used.clear(run.first, run.first + run.count);
        if (chunk.used.isEmpty()) {
            CHUNKS.remove(chunk);
            if (chunk.area != null) chunk.area.unmap();
            else OperatingSystem.HOST.unmap(chunk.address, (long) chunk.pages * PAGE_BYTES);
        } else if (chunk.area != null) {
            chunk.area.discard((long) run.first * PAGE_BYTES, run.bytes());
        } else {
            OperatingSystem.HOST.discard(run.address(), run.bytes());
        }
    }

    /** Gives how many pages hold code. */
    static synchronized int pagesInUse() {
        int pages = 0;
        for (Chunk chunk : CHUNKS) pages += chunk.used.cardinality();
        return pages;
    }
}
