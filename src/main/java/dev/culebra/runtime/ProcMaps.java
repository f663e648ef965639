package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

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
 * which takes a thousandth of the time that reading its text does. Both methods follow {@link OperatingSystem#mappings}.
 */
final class ProcMaps {
    private static final String PATH = "/proc/self/maps";
    private static final int O_CLOEXEC = 0x80000;
    private static final long PROCMAP_QUERY = 0xC0686611L;

    // The size of struct procmap_query, and the offsets of its fields.
    private static final int QUERY_BYTES = 104;
    private static final int QUERY_FLAGS = 8;
    private static final int QUERY_ADDRESS = 16;
    private static final int START = 24;
    private static final int END = 32;
    private static final int FLAGS = 40;
    private static final int OFFSET = 56;
    private static final int INODE = 64;
    private static final int DEVICE_MAJOR = 72;
    private static final int DEVICE_MINOR = 76;

    private static final int ACCESSIBLE = 0x7;
    private static final int SHARED = 0x8;
    /** With this flag, an address that has no mapping gives the next one rather than an error. */
    private static final int COVERING_OR_NEXT = 0x10;

    private static final MemorySegment IOCTL = function("ioctl");

    /** The file stays open, because opening it costs ten times what a query does. */
    private static final int FILE = open();

    private ProcMaps() {}

    private static MemorySegment function(String name) {
        return Linker.nativeLinker().defaultLookup().find(name).orElseThrow();
    }

    private static int open() {
        try (Arena arena = Arena.ofConfined()) {
            return (int) Downcalls.call(function("open"), arena.allocateFrom(PATH).address(), O_CLOEXEC);
        }
    }

    /** Gives null if the kernel does not answer. */
    static @Nullable List<Mapping> query(long start, long end) {
        List<Mapping> found = new ArrayList<>(1);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment query = arena.allocate(QUERY_BYTES, Long.BYTES);
            query.set(JAVA_LONG, 0, QUERY_BYTES);
            query.set(JAVA_LONG, QUERY_FLAGS, COVERING_OR_NEXT);
            for (long next = start; next < end; next = found.getLast().end()) {
                query.set(JAVA_LONG, QUERY_ADDRESS, next);
                if ((int) Downcalls.call(IOCTL, FILE, PROCMAP_QUERY, query.address()) != 0) return null;
                if (query.get(JAVA_LONG, START) > next) break;
                found.add(decode(query));
            }
        }
        return found;
    }

    private static Mapping decode(MemorySegment query) {
        long start = query.get(JAVA_LONG, START);
        long flags = query.get(JAVA_LONG, FLAGS);
        return new Mapping(
                start,
                query.get(JAVA_LONG, END),
                (flags & ACCESSIBLE) != 0,
                (flags & SHARED) != 0,
                device(query.get(JAVA_INT, DEVICE_MAJOR), query.get(JAVA_INT, DEVICE_MINOR)),
                query.get(JAVA_LONG, INODE),
                start - query.get(JAVA_LONG, OFFSET));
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

    private static long device(int major, int minor) {
        return (long) major << Integer.SIZE | minor;
    }
}
