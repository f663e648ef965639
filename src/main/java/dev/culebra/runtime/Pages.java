package dev.culebra.runtime;

import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;

/** Linux's anonymous memory. There is no way here to ask for a page that is both writable and executable. */
final class Pages {
    static final int SIZE = 4096;

    enum Protection {
        NONE(0),
        READ_WRITE(1 | 2),
        READ_EXECUTE(1 | 4);

        final int bits;

        Protection(int bits) {
            this.bits = bits;
        }
    }

    private static final int MAP_PRIVATE = 0x2;
    private static final int MAP_ANONYMOUS = 0x20;
    private static final int MAP_NORESERVE = 0x4000;
    /** Keeps huge pages away, which would make a touched byte cost 2 MB. */
    private static final int MAP_STACK = 0x20000;

    private static final int MADV_DONTNEED = 4;

    private static final MemorySegment MMAP = find("mmap");
    private static final MemorySegment MPROTECT = find("mprotect");
    private static final MemorySegment MUNMAP = find("munmap");
    private static final MemorySegment MADVISE = find("madvise");

    private Pages() {}

    private static MemorySegment find(String name) {
        return Linker.nativeLinker().defaultLookup().find(name).orElseThrow();
    }

    /** Reserves readable and writable pages, which take memory only once they are touched. */
    static long map(long bytes) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
        long address = Downcalls.call(MMAP, 0, bytes, Protection.READ_WRITE.bits, flags, -1, 0);
        if (address == -1) throw new NativeFailure("mmap failed for " + bytes + " bytes");
        return address;
    }

    static void protect(long address, long bytes, Protection protection) {
        if ((int) Downcalls.call(MPROTECT, address, bytes, protection.bits) != 0) {
            throw new NativeFailure("mprotect failed to make memory " + protection);
        }
    }

    /** Gives the memory back, and keeps the addresses. */
    static void discard(long address, long bytes) {
        Downcalls.call(MADVISE, address, bytes, MADV_DONTNEED);
    }

    static void unmap(long address, long bytes) {
        Downcalls.call(MUNMAP, address, bytes);
    }
}
