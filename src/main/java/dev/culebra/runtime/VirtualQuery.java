package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.culebra.runtime.OperatingSystem.Mapping;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** Gets this process's mappings from Windows. */
final class VirtualQuery {
    // The size of MEMORY_BASIC_INFORMATION and the offsets of its fields.
    private static final long REGION_BYTES = 48;
    private static final long BASE_ADDRESS = 0;
    private static final long ALLOCATION_BASE = 8;
    private static final long REGION_SIZE = 24;
    private static final long STATE = 32;
    private static final long PROTECT = 36;
    private static final long TYPE = 40;

    private static final int MEM_FREE = 0x10000;
    private static final int MEM_PRIVATE = 0x20000;
    private static final int MEM_MAPPED = 0x40000;
    private static final int PAGE_GUARD = 0x100;

    // The size of BY_HANDLE_FILE_INFORMATION and the offsets of its fields.
    private static final long FILE_BYTES = 52;
    private static final long VOLUME = 28;
    private static final long FILE_INDEX = 44;

    private static final int MAX_NAME_CHARS = 0x7fff;
    private static final int OBJECT_ATTRIBUTES_BYTES = 48;
    private static final int OBJ_CASE_INSENSITIVE = 0x40;
    private static final int FILE_READ_ATTRIBUTES = 0x80;
    private static final int SYNCHRONIZE = 0x100000;
    private static final int SHARE_ALL = 0x7;
    private static final int FILE_SYNCHRONOUS_IO_NONALERT = 0x20;

    /** A file's identity, which is the same under each of its names. */
    private record FileId(long volume, long index) {
        static final FileId NONE = new FileId(0, 0);
        static final FileId UNKNOWN = new FileId(0, Mapping.UNKNOWN_FILE);
    }

    private VirtualQuery() {}

    /** Does what {@link OperatingSystem#mappings} says. */
    static List<Mapping> mappings(long start, long end) {
        List<Mapping> found = new ArrayList<>(1);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment region = arena.allocate(REGION_BYTES, Long.BYTES);
            for (long next = start; next < end; next = found.getLast().end()) {
                // The query fails only for an address beyond those that a process can have.
                if (Windows.call("VirtualQuery", next, region.address(), REGION_BYTES) == 0) break;
                if (region.get(JAVA_INT, STATE) == MEM_FREE) break;
                found.add(mappingOf(region, arena));
            }
        }
        return found;
    }

    private static Mapping mappingOf(MemorySegment region, Arena arena) {
        long start = region.get(JAVA_LONG, BASE_ADDRESS);
        int type = region.get(JAVA_INT, TYPE);
        boolean isAccessible = region.get(JAVA_INT, STATE) == Windows.MEM_COMMIT
                && (region.get(JAVA_INT, PROTECT) & (Windows.PAGE_NOACCESS | PAGE_GUARD)) == 0;
        FileId file = type == MEM_PRIVATE ? FileId.NONE : fileAt(start, arena);
        return new Mapping(
                start,
                start + region.get(JAVA_LONG, REGION_SIZE),
                isAccessible,
                type == MEM_MAPPED,
                file.volume,
                file.index,
                region.get(JAVA_LONG, ALLOCATION_BASE));
    }

    /** Shared memory has no name here, and a deleted file cannot be opened, so those are unknown. */
    private static FileId fileAt(long address, Arena arena) {
        long name = arena.allocate(JAVA_CHAR, MAX_NAME_CHARS).address();
        int length = (int) Windows.call("K32GetMappedFileNameW", Windows.THIS_PROCESS, address, name, MAX_NAME_CHARS);
        long file = length == 0 ? 0 : open(name, length, arena);
        if (file == 0) return FileId.UNKNOWN;
        MemorySegment facts = arena.allocate(FILE_BYTES, Long.BYTES);
        Windows.call("GetFileInformationByHandle", file, facts.address());
        Windows.call("CloseHandle", file);
        long index = facts.get(JAVA_LONG_UNALIGNED, FILE_INDEX);
        return index == 0 ? FileId.UNKNOWN : new FileId(facts.get(JAVA_INT, VOLUME), index);
    }

    /** Opens a file by the kernel's name for it, which is no path that CreateFile takes. Gives 0 if that fails. */
    private static long open(long name, int length, Arena arena) {
        long bytes = (long) length * Character.BYTES;
        long unicodeString =
                arena.allocateFrom(JAVA_LONG, bytes << 16 | bytes, name).address();
        long attributes = arena.allocateFrom(
                        JAVA_LONG, OBJECT_ATTRIBUTES_BYTES, 0, unicodeString, OBJ_CASE_INSENSITIVE, 0, 0)
                .address();
        MemorySegment handle = arena.allocate(JAVA_LONG);
        long statusBlock = arena.allocate(JAVA_LONG, 2).address();
        int access = FILE_READ_ATTRIBUTES | SYNCHRONIZE;
        long status = Windows.call(
                "NtOpenFile",
                handle.address(),
                access,
                attributes,
                statusBlock,
                SHARE_ALL,
                FILE_SYNCHRONOUS_IO_NONALERT);
        return (int) status == 0 ? handle.get(JAVA_LONG, 0) : 0;
    }
}
