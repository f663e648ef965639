package dev.culebra.runtime;

import dev.culebra.runtime.OperatingSystem.Mapping;
import java.io.BufferedReader;
import java.io.FileReader;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Gets this process's mappings from {@code /proc/self/maps}. From Linux 6.11 the file answers a query for one address,
 * which takes a hundredth of the time that reading its text does. Both methods follow {@link OperatingSystem#mappings}.
 */
final class ProcMaps {
    private static final String PATH = "/proc/self/maps";
    private static final int O_CLOEXEC = 0x80000;
    private static final MemorySegment PROCMAP_QUERY = MemorySegment.ofAddress(0xC0686611L);

    // The size of struct procmap_query and the places of its fields, in words.
    private static final int QUERY_WORDS = 13;
    private static final int QUERY_FLAGS = 1;
    private static final int QUERY_ADDRESS = 2;
    private static final int START = 3;
    private static final int END = 4;
    private static final int FLAGS = 5;
    private static final int OFFSET = 7;
    private static final int INODE = 8;
    private static final int DEVICE = 9;

    private static final int ACCESSIBLE = 0x7;
    private static final int SHARED = 0x8;
    /** With this flag, an address that has no mapping gives the next one rather than an error. */
    private static final int COVERING_OR_NEXT = 0x10;

    private static final MemorySegment IOCTL = function("ioctl");

    /** The file stays open, because opening it costs more than a query does. */
    private static final int FILE = open();

    private ProcMaps() {}

    private static MemorySegment function(String name) {
        return Linker.nativeLinker().defaultLookup().find(name).orElseThrow();
    }

    private static int open() {
        try (Arena arena = Arena.ofConfined()) {
            return (int)
                    Downcalls.call(function("open"), arena.allocateFrom(PATH).address(), O_CLOEXEC);
        }
    }

    /** Gives null if the kernel does not answer. */
    static @Nullable List<Mapping> query(long start, long end) {
        List<Mapping> found = new ArrayList<>(1);
        long[] query = new long[QUERY_WORDS];
        query[0] = (long) QUERY_WORDS * Long.BYTES;
        query[QUERY_FLAGS] = COVERING_OR_NEXT;
        // The handle for kernels passes a long and then pointers, and can pass an array, so it suits ioctl too.
        MemorySegment[] arguments = Downcalls.emptySlots(2);
        arguments[0] = PROCMAP_QUERY;
        arguments[1] = MemorySegment.ofArray(query);
        for (long next = start; next < end; next = query[END]) {
            query[QUERY_ADDRESS] = next;
            if ((int) Downcalls.callFramed(IOCTL, FILE, arguments) != 0) return null;
            if (query[START] > next) break;
            found.add(new Mapping(
                    query[START],
                    query[END],
                    (query[FLAGS] & ACCESSIBLE) != 0,
                    (query[FLAGS] & SHARED) != 0,
                    query[DEVICE],
                    query[INODE],
                    query[START] - query[OFFSET]));
        }
        return found;
    }

    static List<Mapping> read(long start, long end) {
        List<Mapping> found = new ArrayList<>();
        try (BufferedReader lines = new BufferedReader(new FileReader(PATH, StandardCharsets.ISO_8859_1))) {
            long next = start;
            for (String line = lines.readLine(); line != null && next < end; line = lines.readLine()) {
                if (Long.parseUnsignedLong(line, line.indexOf('-') + 1, line.indexOf(' '), 16) <= next) continue;
                Mapping mapping = parse(line);
                if (mapping.start() > next) break;
                found.add(mapping);
                next = mapping.end();
            }
        } catch (IOException e) {
            throw new NativeFailure("cannot read " + PATH);
        }
        return found;
    }

    /** A line looks like {@code 7f2c4000-7f2c8000 rw-s 00001000 08:01 131090 /data/column}. */
    private static Mapping parse(String line) {
        String[] fields = line.split(" ", 6);
        String[] range = fields[0].split("-", 2);
        String[] device = fields[3].split(":", 2);
        long start = Long.parseUnsignedLong(range[0], 16);
        return new Mapping(
                start,
                Long.parseUnsignedLong(range[1], 16),
                !fields[1].startsWith("---"),
                fields[1].endsWith("s"),
                device(Integer.parseInt(device[0], 16), Integer.parseInt(device[1], 16)),
                Long.parseUnsignedLong(fields[4]),
                start - Long.parseUnsignedLong(fields[2], 16));
    }

    /** Joins the two numbers as they lie in the query's word. */
    private static long device(int major, int minor) {
        return (long) minor << Integer.SIZE | major;
    }
}
