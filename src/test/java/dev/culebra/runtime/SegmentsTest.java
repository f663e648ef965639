package dev.culebra.runtime;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotSame;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.runtime.OperatingSystem.Mapping;
import dev.culebra.runtime.OperatingSystem.Protection;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@SuppressWarnings("restricted") // The segments stand for C pointers.
class SegmentsTest {
    private static final int PAGE = 4096;

    private static MemorySegment pointer(long address, long size) {
        return MemorySegment.ofAddress(address).reinterpret(size);
    }

    private static MemorySegment map(Path file, Arena arena) throws IOException {
        try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
            return channel.map(FileChannel.MapMode.READ_WRITE, 0, 2 * PAGE, arena);
        }
    }

    private static long callC(String name, long... arguments) {
        return Downcalls.call(Linker.nativeLinker().defaultLookup().find(name).orElseThrow(), arguments);
    }

    /** Puts a file's first page at an address, as C code might. */
    private static void mapOver(long address, Path file) throws IOException {
        Files.write(file, new byte[PAGE]);
        try (Arena arena = Arena.ofConfined()) {
            int descriptor =
                    (int) callC("open", arena.allocateFrom(file.toString()).address(), 0);
            assertEquals(
                    address, callC("mmap", address, PAGE, /* PROT_READ */ 1, /* SHARED | FIXED */ 0x11, descriptor));
            callC("close", descriptor);
        }
    }

    @Test
    void overlapSurvivesHugeSizes() {
        MemorySegment low = pointer(0x1000, Long.MAX_VALUE);
        assertTrue(Segments.overlap(low, pointer(0x1008, Long.MAX_VALUE)));
        assertTrue(Segments.overlap(pointer(0x2000, 1), low));
        assertFalse(Segments.overlap(pointer(0x0ff8, 8), low));
        assertFalse(Segments.overlap(low, pointer(0x2000, 0)));
        MemorySegment heap = MemorySegment.ofArray(new long[4]);
        assertFalse(Segments.overlap(pointer(0, Long.MAX_VALUE), heap));
        assertTrue(Segments.overlap(heap, heap.asSlice(8).asReadOnly()));
    }

    @Test
    void everyViewOfAFileIsMapped(@TempDir Path folder) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            for (MemorySegment whole : List.of(arena.allocate(2 * PAGE), map(folder.resolve("a"), arena))) {
                ByteBuffer forgetful = whole.reinterpret(PAGE).asByteBuffer();
                assertEquals(whole.isMapped(), Segments.isMapped(MemorySegment.ofBuffer(forgetful), forgetful));
                for (MemorySegment view : List.of(
                        MemorySegment.ofBuffer(whole.asByteBuffer().asDoubleBuffer()),
                        whole.reinterpret(Arena.ofAuto(), null).asSlice(PAGE),
                        whole.reinterpret(Long.MAX_VALUE),
                        pointer(whole.address() + 1, 1))) {
                    assertEquals(whole.isMapped(), Segments.isMapped(view, null));
                    assertEquals(whole.isMapped(), Segments.isMapped(view, view));
                }
            }
        }
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void anAddressMayBecomeAFile(@TempDir Path folder) throws IOException {
        long address = OperatingSystem.HOST.map(3 * PAGE);
        OperatingSystem.HOST.protect(address + 2 * PAGE, PAGE, Protection.NONE);
        MemorySegment reserved = pointer(address + PAGE, 2 * PAGE);
        assertFalse(Segments.isMapped(pointer(address, PAGE), null));
        assertFalse(Segments.isMapped(reserved, null));
        mapOver(address, folder.resolve("a"));
        mapOver(address + 2 * PAGE, folder.resolve("b"));
        assertTrue(Segments.isMapped(pointer(address, PAGE), null));
        assertTrue(Segments.isMapped(reserved, null));
        assertFalse(Segments.isMapped(reserved.asSlice(0, PAGE), null));
        OperatingSystem.HOST.unmap(address, 3 * PAGE);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aScopeDoesNotVouchForAnAddress(@TempDir Path folder) throws IOException {
        long address = OperatingSystem.HOST.map(PAGE);
        try (Arena session = Arena.ofConfined()) {
            assertFalse(Segments.isMapped(pointer(address, PAGE).reinterpret(session, null), null));
            mapOver(address, folder.resolve("a"));
            assertTrue(Segments.isMapped(pointer(address, PAGE).reinterpret(session, null), null));
        }
        OperatingSystem.HOST.unmap(address, PAGE);
    }

    @Test
    void aSegmentForAllOfMemoryMayReachAFile() {
        for (MemorySegment all : List.of(pointer(0, Long.MAX_VALUE), pointer(8, 1L << 46))) {
            assertTrue(Segments.isMapped(all, null));
            assertFalse(Segments.isSeenMapped(all, null));
        }
    }

    @Test
    void theDefaultEngineLeavesAllOfMemoryToJava() {
        MemorySegment all = pointer(0, Long.MAX_VALUE);
        try (Arena arena = Arena.ofConfined()) {
            long at = arena.allocate(PAGE).fill((byte) 1).address();
            Runnable sum = () -> assertEquals(PAGE, Jit.range(PAGE).sumLong(i -> all.get(JAVA_BYTE, at + i)));
            Report report = Jit.observe(sum).getFirst();
            assertTrue(!report.isNative() && report.reason().contains("trustMappedFiles"), report::toString);
        }
    }

    @Test
    void forgetfulViewsOfOneFileStillAlias(@TempDir Path folder) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment first = map(folder.resolve("a"), arena).reinterpret(Long.MAX_VALUE);
            assertTrue(
                    Segments.aliasUnseen(first, map(folder.resolve("a"), arena).reinterpret(Long.MAX_VALUE)));
            assertFalse(
                    Segments.aliasUnseen(first, map(folder.resolve("b"), arena).reinterpret(Long.MAX_VALUE)));
        }
    }

    @Test
    void aFileIsKnownUnderAnotherName(@TempDir Path folder) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment first = map(folder.resolve("a"), arena);
            assertTrue(Segments.aliasUnseen(
                    first, map(Files.createLink(folder.resolve("b"), folder.resolve("a")), arena)));
            assertFalse(Segments.aliasUnseen(first.asSlice(0, PAGE), first.asSlice(PAGE)));
        }
    }

    @Test
    void twoPartsOfAFileAreApartWhereTheSystemTellsOffsets(@TempDir Path folder) throws IOException {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment head = map(folder.resolve("a"), arena).asSlice(0, PAGE);
            MemorySegment tail = map(folder.resolve("a"), arena).asSlice(PAGE);
            assertEquals(OS.WINDOWS.isCurrentOs(), Segments.aliasUnseen(head, tail));
        }
    }

    @Test
    void anAnswerServesItsOwnerAloneAndKeepsNothingAlive() {
        long address = OperatingSystem.HOST.map(4 * PAGE);
        Object owner = new Object();
        Backing all = Backing.of(owner, address, 4 * PAGE);
        assertSame(all, Backing.of(owner, address, 4 * PAGE));
        assertNotSame(all, Backing.of(new Object(), address, 4 * PAGE));
        owner = null;
        for (int k = 0; k < 100 && !all.refersTo(owner); k++) System.gc();
        assertNull(all.get());
        OperatingSystem.HOST.unmap(address, 4 * PAGE);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aReservationThatOnlyLooksLikeAHeapIsNotTakenForOne(@TempDir Path folder) throws IOException {
        long size = 64 << 20;
        long block = OperatingSystem.HOST.map(3 * size);
        long start = (block + size) & -size;
        OperatingSystem.HOST.protect(block, 3 * size, Protection.NONE);
        OperatingSystem.HOST.protect(start, PAGE, Protection.READ_WRITE);
        assertFalse(Segments.isMapped(pointer(start, PAGE), null));
        mapOver(start, folder.resolve("a"));
        assertTrue(Segments.isMapped(pointer(start, PAGE), null));
        OperatingSystem.HOST.unmap(block, 3 * size);
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void theTextOfTheMapsSaysWhatTheKernelsQueryDoes(@TempDir Path folder) throws IOException {
        long address = OperatingSystem.HOST.map(4 * PAGE);
        OperatingSystem.HOST.protect(address + PAGE, PAGE, Protection.NONE);
        mapOver(address, folder.resolve("a"));
        mapOver(address + 2 * PAGE, folder.resolve("b"));
        List<Mapping> read = ProcMaps.read(address + 1, address + 3 * PAGE);
        assertEquals(
                List.of(true, false, true), read.stream().map(Mapping::isFile).toList());
        assertEquals(
                List.of(true, false, true),
                read.stream().map(Mapping::isAccessible).toList());
        assertEquals(read, OperatingSystem.HOST.mappings(address + 1, address + 3 * PAGE));
        assertEquals(List.of(), ProcMaps.read(1, 2));
        OperatingSystem.HOST.unmap(address, 4 * PAGE);
    }

    @Test
    void knowsAThreadsStack() throws InterruptedException {
        long[] bytes = new long[1];
        Thread thread = new Thread(null, () -> bytes[0] = OperatingSystem.HOST.threadStackBytes(), "", 3 << 20);
        thread.start();
        thread.join();
        assertEquals(3, bytes[0] >> 20);
    }
}
