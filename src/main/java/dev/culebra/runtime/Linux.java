package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.US_ASCII;

import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The operating system's services on Linux, through the C library. */
final class Linux implements OperatingSystem {
    private static final int PROT_READ = 1;
    private static final int PROT_WRITE = 2;
    private static final int PROT_EXEC = 4;
    private static final int MAP_SHARED = 0x1;
    private static final int MAP_PRIVATE = 0x2;
    private static final int MAP_FIXED = 0x10;
    private static final int MAP_ANONYMOUS = 0x20;
    private static final int MAP_NORESERVE = 0x4000;
    /** This flag keeps huge pages away, which would make a touched byte cost 2 MB. */
    private static final int MAP_STACK = 0x20000;

    private static final int MADV_DONTNEED = 4;
    private static final int PUNCH_HOLE_KEEP_SIZE = 0x3;

    /** This call is made by its number, since C libraries before 2018 have no function for it. */
    private static final int SYS_MEMFD_CREATE = 319;

    private static final int MFD_CLOEXEC = 1;

    /** The GNU C library reserves a thread's heap in one piece of this size and alignment. */
    private static final long HEAP_BYTES = 64 << 20;

    /** This is more than a pthread_attr_t takes in any C library. */
    private static final int THREAD_ATTRIBUTES_BYTES = 128;

    /** The functions are looked up at their first use, which never comes on another system. */
    private static final class LibC {
        static final MemorySegment MMAP = function("mmap");
        static final MemorySegment MPROTECT = function("mprotect");
        static final MemorySegment MUNMAP = function("munmap");
        static final MemorySegment MADVISE = function("madvise");
        static final MemorySegment MALLOC = function("malloc");
        static final MemorySegment FREE = function("free");
    }

    private static MemorySegment function(String name) {
        return Linker.nativeLinker().defaultLookup().find(name).orElseThrow();
    }

    @Override
    public boolean isRunning() {
        return "Linux".equals(System.getProperty("os.name"));
    }

    @Override
    public String jvmLibrary() {
        return "libjvm.so";
    }

    @Override
    public int pageBytes() {
        return 4096;
    }

    @Override
    public long threadStackBytes() {
        try (Arena arena = Arena.ofConfined()) {
            long attributes =
                    arena.allocate(THREAD_ATTRIBUTES_BYTES, Long.BYTES).address();
            MemorySegment size = arena.allocate(JAVA_LONG);
            long thread = Downcalls.call(function("pthread_self"));
            if ((int) Downcalls.call(function("pthread_getattr_np"), thread, attributes) != 0) return 0;
            Downcalls.call(function("pthread_attr_getstacksize"), attributes, size.address());
            Downcalls.call(function("pthread_attr_destroy"), attributes);
            return size.get(JAVA_LONG, 0);
        }
    }

    @Override
    public long map(long bytes) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK;
        long address = Downcalls.call(LibC.MMAP, 0, bytes, PROT_READ | PROT_WRITE, flags, -1, 0);
        if (address == -1) throw new NativeFailure("mmap failed for " + bytes + " bytes");
        return address;
    }

    @Override
    public void protect(long address, long bytes, Protection protection) {
        int extra = protection == Protection.READ_WRITE ? PROT_WRITE : PROT_EXEC;
        int bits = protection == Protection.NONE ? 0 : PROT_READ | extra;
        if ((int) Downcalls.call(LibC.MPROTECT, address, bytes, bits) != 0) {
            throw new NativeFailure("mprotect failed to make memory " + protection);
        }
    }

    @Override
    public void discard(long address, long bytes) {
        Downcalls.call(LibC.MADVISE, address, bytes, MADV_DONTNEED);
    }

    @Override
    public void unmap(long address, long bytes) {
        Downcalls.call(LibC.MUNMAP, address, bytes);
    }

    @Override
    public CodeArea mapCode(long bytes) {
        int file;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment name =
                    arena.allocate(Long.BYTES).copyFrom(MemorySegment.ofArray("culebra".getBytes(US_ASCII)));
            file = (int) Downcalls.call(function("syscall"), SYS_MEMFD_CREATE, name.address(), MFD_CLOEXEC);
        }
        if (file < 0) throw new NativeFailure("memfd_create failed");
        if ((int) Downcalls.call(function("ftruncate"), file, bytes) == 0) {
            long address = Downcalls.call(LibC.MMAP, 0, bytes, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
            if (address != -1) return new MemoryFile(file, address, bytes);
        }
        Downcalls.call(function("close"), file);
        throw new NativeFailure("mmap failed for " + bytes + " bytes of code");
    }

    /** A file that lives in memory alone. Code is written through its descriptor. */
    private record MemoryFile(int file, long address, long size) implements CodeArea {
        private static final MemorySegment PWRITE = function("pwrite");
        private static final MemorySegment FALLOCATE = function("fallocate");

        @Override
        public void write(long offset, byte[] code) {
            // The handle for kernels passes a long and then pointers, and can pass an array, so it suits pwrite too.
            MemorySegment[] arguments = Downcalls.emptySlots(3);
            arguments[0] = MemorySegment.ofArray(code);
            arguments[1] = MemorySegment.ofAddress(code.length);
            arguments[2] = MemorySegment.ofAddress(offset);
            if (Downcalls.callFramed(PWRITE, file, arguments) != code.length) throw new NativeFailure("pwrite failed");
        }

        @Override
        public void discard(long offset, long bytes) {
            Downcalls.call(FALLOCATE, file, PUNCH_HOLE_KEEP_SIZE, offset, bytes);
            // An emulator does not see a write to the file. Mapping the pages again makes it forget their old code.
            Downcalls.call(
                    LibC.MMAP, address + offset, bytes, PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED, file, offset);
        }

        @Override
        public void unmap() {
            Downcalls.call(LibC.MUNMAP, address, size);
            Downcalls.call(function("close"), file);
        }
    }

    @Override
    public boolean tellsFileOffsets() {
        return true;
    }

    @Override
    public List<Mapping> mappings(long start, long end) {
        List<Mapping> found = ProcMaps.query(start, end);
        return found != null ? found : ProcMaps.read(start, end);
    }

    /**
     * The library unmaps a heap only whole and only when it is empty, so one block that is never freed pins it. A heap is
     * known by its form, an aligned reservation that is usable up to some point, and by that block's landing in it.
     */
    @Override
    public @Nullable Mapping pinHeap(Mapping first) {
        long start = first.start();
        long end = start + HEAP_BYTES;
        if (start % HEAP_BYTES != 0 || first.end() >= end || first.isFile() || !first.isAccessible()) return null;
        long block = Downcalls.call(LibC.MALLOC, 1);
        if (block >= start && block < first.end()) {
            List<Mapping> rest = mappings(first.end(), end);
            Mapping reserved = rest.size() == 1 ? rest.getFirst() : null;
            if (reserved != null && !reserved.isAccessible() && !reserved.isFile() && reserved.end() >= end) {
                return new Mapping(start, end, true, false, 0, 0, start);
            }
        }
        Downcalls.call(LibC.FREE, block);
        return null;
    }
}
