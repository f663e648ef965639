package dev.culebra.runtime;

import dev.culebra.runtime.OperatingSystem.Protection;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Executable memory. A function gets whole pages of a large chunk; they are written, then made executable, and are
 * never both. A dead function's pages are emptied but keep their mapping and protection until they are reused, because
 * holes would split the chunk into more mappings than {@code vm.max_map_count} allows. A dead chunk is unmapped.
 */
@SuppressWarnings("restricted") // Native access is this package's job.
public final class CodeMemory {
    private static final int PAGE_BYTES = OperatingSystem.HOST.pageBytes();
    private static final int CHUNK_PAGES = 256;

    private static final List<Chunk> CHUNKS = new ArrayList<>();

    private CodeMemory() {}

    private static final class Chunk {
        final int pages;
        final long address;
        final BitSet used = new BitSet();

        /** This holds each function's pages, by the first of them. The JDK's cleaner may hold them only weakly. */
        final @Nullable PageRun[] runs;

        Chunk(int pages) {
            this.pages = pages;
            this.runs = new PageRun[pages];
            this.address = OperatingSystem.HOST.map((long) pages * PAGE_BYTES);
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

    /** A function's pages, and the action that frees them. */
    private record PageRun(Chunk chunk, int first, int count) implements Consumer<MemorySegment> {
        long address() {
            return chunk.address + (long) first * PAGE_BYTES;
        }

        long bytes() {
            return (long) count * PAGE_BYTES;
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
        PageRun run = allocate(Math.ceilDiv(code.length, PAGE_BYTES));
        MemorySegment segment =
                MemorySegment.ofAddress(run.address()).reinterpret(code.length, Arena.ofAuto(), Cleanups.detach(run));
        OperatingSystem.HOST.protect(run.address(), run.bytes(), Protection.READ_WRITE);
        segment.copyFrom(MemorySegment.ofArray(code));
        OperatingSystem.HOST.protect(run.address(), run.bytes(), Protection.READ_EXECUTE);
        return segment;
    }

    private static synchronized PageRun allocate(int count) {
        for (int k = 0; ; k++) {
            if (k == CHUNKS.size()) CHUNKS.add(new Chunk(Math.max(count, CHUNK_PAGES)));
            Chunk chunk = CHUNKS.get(k);
            int first = chunk.findRoom(count);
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
            OperatingSystem.HOST.unmap(chunk.address, (long) chunk.pages * PAGE_BYTES);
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
