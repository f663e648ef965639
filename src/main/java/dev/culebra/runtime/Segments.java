package dev.culebra.runtime;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** What the FFM API does not say about users' segments. */
public final class Segments {
    private static final Path MAPS = Path.of("/proc/self/maps");

    /** A line of {@link #MAPS}. {@code origin} is where the file's first byte would lie. */
    private record Mapping(long start, long end, String file, long origin) {}

    /** A mapping lasts as long as its scope does. */
    private static final Map<MemorySegment.Scope, List<Mapping>> MAPPINGS = new WeakHashMap<>();

    private Segments() {}

    /** The same memory, for this thread to use while the owner of a confined segment waits for it. */
    @SuppressWarnings("restricted") // Native access is this package's job.
    public static MemorySegment lend(MemorySegment segment) {
        return segment.isAccessibleBy(Thread.currentThread()) ? segment : segment.reinterpret(Arena.global(), null);
    }

    /** Whether two segments may be the same bytes at different addresses, by being two mappings of one file. */
    public static boolean aliasUnseen(MemorySegment a, MemorySegment b) {
        if (!a.isMapped() || !b.isMapped() || a.byteSize() == 0 || b.byteSize() == 0) return false;
        Mapping first = mappingOf(a);
        Mapping second = mappingOf(b);
        if (first == null || second == null) return true;
        if (!first.file.equals(second.file) || first.origin == second.origin) return false;
        long distance = (b.address() - second.origin) - (a.address() - first.origin);
        return distance < a.byteSize() && -distance < b.byteSize();
    }

    private static synchronized @Nullable Mapping mappingOf(MemorySegment segment) {
        List<Mapping> known = MAPPINGS.computeIfAbsent(segment.scope(), scope -> new ArrayList<>());
        long address = segment.address();
        for (Mapping mapping : known) {
            if (mapping.start <= address && address < mapping.end) return mapping;
        }
        Mapping found = read(address, address + segment.byteSize());
        if (found != null) known.add(found);
        return found;
    }

    /** Only the segment's own extent is kept: the kernel joins neighbouring mappings, whose scopes may differ. */
    private static @Nullable Mapping read(long start, long end) {
        try {
            for (String line : Files.readAllLines(MAPS, StandardCharsets.ISO_8859_1)) {
                // 7f2c4000-7f2c8000 rw-s 00001000 08:01 131090 /data/column
                String[] fields = line.split(" ", 6);
                int dash = fields[0].indexOf('-');
                long low = Long.parseUnsignedLong(fields[0], 0, dash, 16);
                long high = Long.parseUnsignedLong(fields[0], dash + 1, fields[0].length(), 16);
                if (start < low || start >= high) continue;
                return new Mapping(
                        start, end, fields[3] + " " + fields[4], low - Long.parseUnsignedLong(fields[2], 16));
            }
            return null;
        } catch (IOException e) {
            return null;
        }
    }
}
