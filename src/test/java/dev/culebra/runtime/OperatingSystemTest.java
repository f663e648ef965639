package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.runtime.OperatingSystem.Mapping;
import dev.culebra.runtime.OperatingSystem.Protection;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** What every system must do, tried on the one that runs the tests. */
@SuppressWarnings("restricted")
class OperatingSystemTest {
    private static final OperatingSystem SYSTEM = OperatingSystem.HOST;
    private static final long PAGE = 4096;

    /** {@code mov eax, value; ret} */
    private static byte[] returning(int value) {
        return new byte[] {(byte) 0xb8, (byte) value, 0, 0, 0, (byte) 0xc3};
    }

    @Test
    void codeIsAddedBesideCodeThatHasRun() {
        CodeArea area = SYSTEM.mapCode(1 << 20);
        long[] offsets = {0, 16, 4094, 65534, 300_000, (1 << 20) - 6};
        for (int k = 0; k < offsets.length; k++) {
            area.write(offsets[k], returning(k));
            assertEquals(k, Downcalls.call(MemorySegment.ofAddress(area.address() + offsets[k])));
        }
        area.discard(0, 2 * PAGE);
        area.write(0, returning(9));
        assertEquals(9, Downcalls.call(MemorySegment.ofAddress(area.address())));
        assertEquals(3, Downcalls.call(MemorySegment.ofAddress(area.address() + offsets[3])));
        area.unmap();
    }

    @Test
    void mappingsFollowProtection() {
        long address = SYSTEM.map(3 * PAGE);
        SYSTEM.protect(address + PAGE, PAGE, Protection.NONE);
        List<Mapping> found = SYSTEM.mappings(address + 1, address + 3 * PAGE);
        assertEquals(
                List.of(true, false, true),
                found.stream().map(Mapping::isAccessible).toList());
        assertFalse(found.stream().anyMatch(Mapping::isFile));
        assertEquals(List.of(), SYSTEM.mappings(1, 2));
        assertEquals(List.of(), SYSTEM.mappings(1L << 60, Long.MAX_VALUE));
        SYSTEM.unmap(address, 3 * PAGE);
    }

    @Test
    void discardedPagesStayUsableAndTheirNeighboursKeepTheirContents() {
        long address = SYSTEM.map(3 * PAGE);
        MemorySegment pages =
                MemorySegment.ofAddress(address).reinterpret(3 * PAGE).fill((byte) -1);
        SYSTEM.protect(address, PAGE, Protection.NONE);
        SYSTEM.discard(address, 2 * PAGE);
        pages.set(JAVA_LONG, PAGE, 7);
        assertEquals(6, pages.get(JAVA_LONG, PAGE) + pages.get(JAVA_LONG, 2 * PAGE));
        assertFalse(SYSTEM.mappings(address, address + 1).getFirst().isAccessible());
        SYSTEM.unmap(address, 3 * PAGE);
    }

    @Test
    @EnabledOnOs(OS.WINDOWS)
    void windowsIsLeftMostOfTheMemoryThatItCanCommit() {
        long available = Windows.availableCommit();
        assertTrue(available > 0);
        assertThrows(NativeFailure.class, () -> SYSTEM.map(available / 2 & -PAGE));
    }

    @Test
    @EnabledOnOs(OS.WINDOWS)
    void installedCodeIsNotWritableOnWindows() {
        MemorySegment code = CodeMemory.install(returning(1));
        CodeArea area = SYSTEM.mapCode(1 << 16);
        area.write(0, returning(2));
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment region = arena.allocate(JAVA_LONG, 6);
            for (long address : new long[] {code.address(), area.address()}) {
                Windows.call("VirtualQuery", address, region.address(), region.byteSize());
                assertEquals(/* PAGE_EXECUTE_READ */ 0x20, region.getAtIndex(JAVA_LONG, 4) >>> 32);
            }
        }
        assertEquals(1, Downcalls.call(code));
        area.unmap();
    }
}
