package dev.culebra.runtime;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The process's mappings at one moment, as Linux lists them. */
final class AddressSpace {
    /**
     * @param file its device and inode; empty for memory that no file backs
     * @param origin where the file's first byte would lie
     */
    record Mapping(long start, long end, String file, long origin) {}

    private static final Path MAPS = Path.of("/proc/self/maps");

    /** A reading serves for this many times as long as it took, so that reading costs a caller about 2%. */
    private static final int LIFETIME_FACTOR = 50;

    private static final long MAX_LIFETIME_NANOS = 100_000_000;

    private static volatile @Nullable AddressSpace latest;

    /** Ascending. */
    private final List<Mapping> mappings = new ArrayList<>();

    private final long expiry;

    private AddressSpace() {
        long start = System.nanoTime();
        try {
            for (String line : Files.readAllLines(MAPS, StandardCharsets.ISO_8859_1)) add(line);
        } catch (IOException unreadable) {
            // Every address is then unknown, which callers take as the worst case.
        }
        long end = System.nanoTime();
        expiry = end + Math.min(LIFETIME_FACTOR * (end - start), MAX_LIFETIME_NANOS);
    }

    /** As in {@code 7f2c4000-7f2c8000 rw-s 00001000 08:01 131090 /data/column}. */
    private void add(String line) {
        String[] fields = line.split(" ", 6);
        int dash = fields[0].indexOf('-');
        long start = Long.parseUnsignedLong(fields[0], 0, dash, 16);
        long end = Long.parseUnsignedLong(fields[0], dash + 1, fields[0].length(), 16);
        String file = fields[4].equals("0") ? "" : fields[3] + " " + fields[4];
        if (start >= 0) mappings.add(new Mapping(start, end, file, start - Long.parseUnsignedLong(fields[2], 16)));
    }

    /** The mapping that holds an address now; null if that is unknown. */
    static @Nullable Mapping current(long address) {
        AddressSpace space = new AddressSpace();
        latest = space;
        return space.find(address);
    }

    /** As {@link #current}, but an address that was unmapped and mapped again in the last moments may be missed. */
    static @Nullable Mapping recent(long address) {
        AddressSpace space = latest;
        Mapping known = space != null && System.nanoTime() - space.expiry < 0 ? space.find(address) : null;
        return known != null ? known : current(address);
    }

    private @Nullable Mapping find(long address) {
        for (int low = 0, high = mappings.size(); low < high; ) {
            int middle = (low + high) >>> 1;
            Mapping mapping = mappings.get(middle);
            if (address < mapping.start) high = middle;
            else if (address >= mapping.end) low = middle + 1;
            else return mapping;
        }
        return null;
    }
}
