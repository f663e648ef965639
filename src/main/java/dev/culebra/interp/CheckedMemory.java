package dev.culebra.interp;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.culebra.ir.Element;
import dev.culebra.ir.Table;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives the frame, tables, locals and slots addresses, and checks every access. An address is an area's number above
 * an offset. Slots that share memory share an area, so that programs can test for overlap as native code does. Slots
 * are numbered anew at each resumption, as if the collector had moved everything.
 */
final class CheckedMemory {
    private static final int OFFSET_BITS = 40;
    /** Slots' areas lie above those of private memory, which lie above every native address. */
    private static final long PRIVATE_AREAS = 1L << 60;

    private static final long SLOT_AREAS = 1L << 61;
    private static final int MAX_SLOT_AREAS = 1 << 20;
    /** This offset puts an area's first byte in its middle, so that an address just below it still names it. */
    private static final long MIDDLE = 1L << (OFFSET_BITS - 1);

    private static final byte UNCLEARED = (byte) 0xA5;

    private final List<MemorySegment> privateAreas = new ArrayList<>();
    private MemorySegment[] slots = {};
    private long[] bases = {};
    private int firstSlotArea;

    static MemorySegment contentsOf(Table table) {
        MemorySegment contents = MemorySegment.ofArray(new byte[table.length() * table.element.bytes]);
        for (int k = 0; k < table.length(); k++)
            write(contents, (long) k * table.element.bytes, table.element, table.get(k));
        return contents.asReadOnly();
    }

    void bind(MemorySegment[] segments) {
        firstSlotArea = (firstSlotArea + slots.length) % MAX_SLOT_AREAS;
        slots = segments.clone();
        int[] areas = new int[slots.length];
        for (int k = 0; k < slots.length; k++) {
            areas[k] = k;
            for (int earlier = 0; earlier < k; earlier++) {
                if (!shareArray(slots[earlier], slots[k])) continue;
                int merged = areas[k];
                for (int each = 0; each <= k; each++) if (areas[each] == merged) areas[each] = areas[earlier];
            }
        }
        bases = new long[slots.length];
        for (int k = 0; k < slots.length; k++) {
            long area = SLOT_AREAS + ((long) (firstSlotArea + areas[k]) << OFFSET_BITS) + MIDDLE;
            bases[k] = slots[k].address() + (slots[k].isNative() ? 0 : area);
        }
    }

    /** A read-only segment hides its array, so overlap is the only sign of sharing one. */
    private static boolean shareArray(MemorySegment a, MemorySegment b) {
        return !a.isNative() && !b.isNative() && a.asOverlappingSlice(b).isPresent();
    }

    long base(long slot) {
        if (slot < 0 || slot >= slots.length) throw new Fault("names slot " + slot + " of " + slots.length);
        return bases[(int) slot];
    }

    long map(MemorySegment segment) {
        privateAreas.add(segment);
        return PRIVATE_AREAS + ((long) (privateAreas.size() - 1) << OFFSET_BITS) + MIDDLE;
    }

    long allocate(int bytes) {
        return map(MemorySegment.ofArray(new byte[bytes]).fill(UNCLEARED));
    }

    MemorySegment privateSlice(long address, long bytes) {
        long area = (address - PRIVATE_AREAS) >> OFFSET_BITS;
        if (area < 0 || area >= privateAreas.size()) throw new IllegalArgumentException("no local is at " + address);
        return privateAreas.get((int) area).asSlice(offsetOf(address), bytes);
    }

    private static long offsetOf(long address) {
        return (address & (2 * MIDDLE - 1)) - MIDDLE;
    }

    int mark() {
        return privateAreas.size();
    }

    void release(int mark) {
        while (privateAreas.size() > mark) privateAreas.removeLast();
    }

    long load(long address, Element element) {
        return access(address, element, false, 0);
    }

    void store(long address, Element element, long bits) {
        access(address, element, true, bits);
    }

    private long access(long address, Element element, boolean isStore, long bits) {
        long area = (address - PRIVATE_AREAS) >> OFFSET_BITS;
        if (area >= 0 && area < privateAreas.size()) {
            MemorySegment segment = privateAreas.get((int) area);
            long offset = offsetOf(address);
            if (allows(segment, offset, element, isStore)) return transfer(segment, offset, element, isStore, bits);
        }
        for (int k = 0; k < slots.length; k++) {
            // A native segment of unbounded size would otherwise seem to hold every area too.
            if (slots[k].isNative() && address >= PRIVATE_AREAS) continue;
            long offset = address - bases[k];
            if (allows(slots[k], offset, element, isStore)) return transfer(slots[k], offset, element, isStore, bits);
        }
        throw new Fault((isStore ? "writes" : "reads") + " out of bounds, or through a stale address");
    }

    private static boolean allows(MemorySegment segment, long offset, Element element, boolean isStore) {
        return offset >= 0 && offset <= segment.byteSize() - element.bytes && !(isStore && segment.isReadOnly());
    }

    private static long transfer(MemorySegment segment, long offset, Element element, boolean isStore, long bits) {
        if (!isStore) return read(segment, offset, element);
        write(segment, offset, element, bits);
        return bits;
    }

    private static long read(MemorySegment segment, long offset, Element element) {
        return element.cut(
                switch (element) {
                    case I8, U8 -> segment.get(JAVA_BYTE, offset);
                    case I16, U16 -> segment.get(JAVA_SHORT_UNALIGNED, offset);
                    case I32, F32 -> segment.get(JAVA_INT_UNALIGNED, offset);
                    case I64, F64 -> segment.get(JAVA_LONG_UNALIGNED, offset);
                });
    }

    private static void write(MemorySegment segment, long offset, Element element, long bits) {
        switch (element) {
            case I8, U8 -> segment.set(JAVA_BYTE, offset, (byte) bits);
            case I16, U16 -> segment.set(JAVA_SHORT_UNALIGNED, offset, (short) bits);
            case I32, F32 -> segment.set(JAVA_INT_UNALIGNED, offset, (int) bits);
            case I64, F64 -> segment.set(JAVA_LONG_UNALIGNED, offset, bits);
        }
    }
}
