package dev.culebra.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Formula;
import dev.culebra.Jit;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

class CodeMemoryTest {
    /** {@code nop; ... mov eax, value; ret} */
    private static MemorySegment returning(int value, int size) {
        return CodeMemory.install(codeReturning(value, size));
    }

    private static byte[] codeReturning(int value, int size) {
        byte[] code = new byte[size];
        Arrays.fill(code, (byte) 0x90);
        ByteBuffer.wrap(code, size - 6, 6)
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) 0xb8)
                .putInt(value)
                .put((byte) 0xc3);
        return code;
    }

    private static void awaitPagesInUse(int limit) throws InterruptedException {
        for (int k = 0; k < 200 && CodeMemory.pagesInUse() > limit; k++) {
            System.gc();
            Thread.sleep(20);
        }
        assertTrue(CodeMemory.pagesInUse() <= limit, () -> CodeMemory.pagesInUse() + " pages are in use");
    }

    @Test
    void runsCodeOfAnySize() {
        for (int size : new int[] {6, 4096, 4097, 3 << 20}) assertEquals(size, Downcalls.call(returning(size, size)));
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void freeingEveryOtherFunctionMakesNoHolesAndHarmsNoNeighbour() throws IOException, InterruptedException {
        int before = CodeMemory.pagesInUse();
        int mappings = Files.readAllLines(Path.of("/proc/self/maps")).size();
        List<MemorySegment> kept = new ArrayList<>();
        for (int k = 0; k < 4000; k++) {
            MemorySegment code = returning(k, 6);
            if (k % 2 == 0) kept.add(code);
        }
        awaitPagesInUse(before + kept.size() + 1);
        for (int k = 0; k < 500; k++) assertEquals(k, Downcalls.call(returning(k, 6 + k % 3 * 4096)));
        assertTrue(Files.readAllLines(Path.of("/proc/self/maps")).size() < mappings + 200);
        for (int k = 0; k < kept.size(); k++) assertEquals(2L * k, Downcalls.call(kept.get(k)));
    }

    @Test
    void smallFunctionsSharePagesThatAreFreedAndUsedAgain() throws InterruptedException {
        MemorySegment survivor = CodeMemory.installShared(codeReturning(-1, 6));
        int before = CodeMemory.pagesInUse();
        for (int round = 0; round < 2; round++) {
            for (int k = 0; k < 2000; k++) {
                assertEquals(k + round, Downcalls.call(CodeMemory.installShared(codeReturning(k + round, 100))));
            }
            assertTrue(CodeMemory.pagesInUse() < before + 100);
            awaitPagesInUse(before + 4);
        }
        assertEquals(7, Downcalls.call(CodeMemory.installShared(codeReturning(7, 5 << 20))));
        assertEquals(-1, (int) Downcalls.call(survivor));
    }

    @Test
    void droppedFunctionsGiveTheirPagesBack() throws Throwable {
        // The first formula installs what all share.
        assertEquals(1, Formula.parse("x + 0").evaluate(1));
        int before = CodeMemory.pagesInUse();
        for (int k = 0; k < 300; k++) {
            Formula formula = Formula.parse("x + " + k);
            assertTrue(Jit.observe(() -> formula.evaluate(1)).get(0).isNative());
            assertEquals(
                    k, (int) Jit.compile(Math.class.getMethod("abs", int.class)).invokeExact(-k));
        }
        // One page is the CPU probe's, and the last of each kind may linger.
        awaitPagesInUse(before + 3);
    }
}
