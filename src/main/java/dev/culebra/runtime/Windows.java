package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * The operating system's services on Windows, through kernel32 and ntdll.
 *
 * <p>Windows promises memory when it is mapped, touched or not, and has only so much to promise. A JVM whose heap then
 * cannot grow dies, so the library keeps to a share of what is left.
 */
@SuppressWarnings("restricted") // Native access is this package's job.
final class Windows implements OperatingSystem {
    static final boolean IS_HOST = System.getProperty("os.name", "").startsWith("Windows");

    static final int MEM_COMMIT = 0x1000;
    static final int PAGE_NOACCESS = 0x01;

    private static final int MEM_RESERVE = 0x2000;
    private static final int MEM_RELEASE = 0x8000;
    private static final int MEM_RESET = 0x80000;
    private static final int PAGE_READWRITE = 0x04;
    private static final int PAGE_EXECUTE_READ = 0x20;
    private static final int PAGE_EXECUTE_READWRITE = 0x40;
    private static final int FILE_MAP_WRITE = 0x02;
    private static final int FILE_MAP_READ = 0x04;
    private static final int FILE_MAP_EXECUTE = 0x20;

    /** This handle stands for the calling process. */
    static final long THIS_PROCESS = -1;
    /** This handle names no file; a section that is made from it lies in the paging file. */
    private static final long NO_FILE = -1;

    // The size of MEMORYSTATUSEX and the place of ullAvailPageFile, in words.
    private static final int STATUS_WORDS = 8;
    private static final int AVAILABLE_COMMIT = 4;

    /** The library takes at most one part in this many of the memory that Windows could promise without it. */
    private static final int COMMIT_SHARE = 4;

    private final AtomicLong committed = new AtomicLong();

    /** The libraries are opened at their first use, which never comes where native access is denied. */
    private static final class Api {
        static final SymbolLookup KERNEL32 = SymbolLookup.libraryLookup("kernel32.dll", Arena.global());
        static final SymbolLookup NTDLL = SymbolLookup.libraryLookup("ntdll.dll", Arena.global());
        static final Map<String, MemorySegment> FUNCTIONS = new ConcurrentHashMap<>();
    }

    /** Calls a function of Windows whose arguments are all integers or addresses. */
    static long call(String name, long... arguments) {
        MemorySegment function = Api.FUNCTIONS.get(name);
        if (function == null) {
            function = (name.startsWith("Nt") ? Api.NTDLL : Api.KERNEL32)
                    .find(name)
                    .orElseThrow();
            Api.FUNCTIONS.put(name, function);
        }
        return Downcalls.call(function, arguments);
    }

    @Override
    public boolean isRunning() {
        return IS_HOST;
    }

    @Override
    public String jvmLibrary() {
        return "jvm.dll";
    }

    @Override
    public int pageBytes() {
        return 4096;
    }

    @Override
    public long threadStackBytes() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment limits = arena.allocate(JAVA_LONG, 2);
            call("GetCurrentThreadStackLimits", limits.address(), limits.address() + Long.BYTES);
            return limits.getAtIndex(JAVA_LONG, 1) - limits.getAtIndex(JAVA_LONG, 0);
        }
    }

    @Override
    public long map(long bytes) {
        long ours = committed.get();
        if (ours + bytes > (ours + availableCommit()) / COMMIT_SHARE) {
            throw new NativeFailure("Windows has too little memory left to commit " + bytes + " bytes");
        }
        long address = call("VirtualAlloc", 0, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
        if (address == 0) throw new NativeFailure("VirtualAlloc failed for " + bytes + " bytes");
        committed.addAndGet(bytes);
        return address;
    }

    /** Gives how much more memory Windows can promise to this process. */
    static long availableCommit() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment status = arena.allocate(JAVA_LONG, STATUS_WORDS);
            status.set(JAVA_LONG, 0, status.byteSize());
            call("GlobalMemoryStatusEx", status.address());
            return status.getAtIndex(JAVA_LONG, AVAILABLE_COMMIT);
        }
    }

    @Override
    public void protect(long address, long bytes, Protection protection) {
        int readable = protection == Protection.READ_WRITE ? PAGE_READWRITE : PAGE_EXECUTE_READ;
        int bits = protection == Protection.NONE ? PAGE_NOACCESS : readable;
        try (Arena arena = Arena.ofConfined()) {
            long previous = arena.allocate(JAVA_LONG).address();
            if ((int) call("VirtualProtect", address, bytes, bits, previous) == 0) {
                throw new NativeFailure("VirtualProtect failed to make memory " + protection);
            }
        }
        if (protection == Protection.READ_EXECUTE) call("FlushInstructionCache", THIS_PROCESS, address, bytes);
    }

    /** Resetting pages gives up their contents, and unlocking pages that are not locked frees their memory. */
    @Override
    public void discard(long address, long bytes) {
        call("VirtualAlloc", address, bytes, MEM_RESET, PAGE_NOACCESS);
        call("VirtualUnlock", address, bytes);
    }

    @Override
    public void unmap(long address, long bytes) {
        call("VirtualFree", address, 0, MEM_RELEASE);
        committed.addAndGet(-bytes);
    }

    @Override
    public CodeArea mapCode(long bytes) {
        long section = call("CreateFileMappingW", NO_FILE, 0, PAGE_EXECUTE_READWRITE, bytes >>> 32, bytes, 0);
        if (section == 0) throw new NativeFailure("CreateFileMapping failed for " + bytes + " bytes");
        long address = call("MapViewOfFile", section, FILE_MAP_READ | FILE_MAP_EXECUTE, 0, 0, bytes);
        if (address != 0) return new Section(section, address);
        call("CloseHandle", section);
        throw new NativeFailure("MapViewOfFile failed for " + bytes + " bytes of code");
    }

    /** Memory that can be mapped more than once. Each write has a short-lived view of its own. */
    private record Section(long handle, long address) implements CodeArea {
        /** A view begins at a multiple of this. */
        private static final long GRANULE = 64 << 10;

        @Override
        public void write(long offset, byte[] code) {
            long start = offset & -GRANULE;
            long bytes = offset - start + code.length;
            long view = call("MapViewOfFile", handle, FILE_MAP_WRITE, start >>> 32, start, bytes);
            if (view == 0) throw new NativeFailure("MapViewOfFile failed for writing code");
            MemorySegment.ofAddress(view + offset - start)
                    .reinterpret(code.length)
                    .copyFrom(MemorySegment.ofArray(code));
            call("UnmapViewOfFile", view);
            call("FlushInstructionCache", THIS_PROCESS, address + offset, code.length);
        }

        @Override
        public void discard(long offset, long bytes) {
            HOST.discard(address + offset, bytes);
        }

        @Override
        public void unmap() {
            call("UnmapViewOfFile", address);
            call("CloseHandle", handle);
        }
    }

    @Override
    public List<Mapping> mappings(long start, long end) {
        return VirtualQuery.mappings(start, end);
    }

    @Override
    public boolean tellsFileOffsets() {
        return false;
    }

    /** Windows documents nothing that would keep a heap's addresses in place. */
    @Override
    public @Nullable Mapping pinHeap(Mapping first) {
        return null;
    }
}
