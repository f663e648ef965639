package dev.culebra.regalloc;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;

/** Where moves end up, on a machine with four registers. The back end's random programs test that they are right. */
class AllocatorTest {
    private static final long REGISTERS = 0b1111;
    private static final RegisterFile MACHINE = new RegisterFile(new long[] {REGISTERS}, new int[] {8}, 0);

    private final List<CodeBlock> blocks = new ArrayList<>();
    private final CodeBlock entry = block(1, false);
    private final CodeBlock header = block(8, false);
    private final CodeBlock cold = block(0.01f, true);
    private final CodeBlock hot = block(8, false);
    private final CodeBlock latch = block(8, false);
    private final CodeBlock again = block(8, false);
    private final CodeBlock exit = block(1, false);

    @Test
    void aCallInAColdBlockCostsTheLoopNothing() {
        loop(variable(), 0, 0);
        assertEquals(0, movesIn(header, hot, latch, again));
        assertEquals(4, movesIn(cold), "the counter and the step are stored and reloaded");
    }

    @Test
    void whatOnlyPassesThroughIsSpilledOutsideTheLoop() {
        loop(variable(), 3, 1);
        assertEquals(0, movesIn(header, hot, latch, again));
        assertTrue(movesIn(entry) >= 2 && movesIn(exit) >= 2);
    }

    @Test
    void aConstantIsMadeBeforeTheLoopAndNeverStored() {
        LiveRange constant = new LiveRange(0, 8, true);
        loop(constant, 0, 0);
        assertEquals(1, movesIn(entry));
        assertEquals(0, movesIn(header, hot, latch, again));
        assertEquals(-1, constant.slot());
    }

    @Test
    void theCheckerMissesNoDroppedMove() {
        loop(variable(), 3, 3);
        int dropped = 0;
        for (CodeBlock block : blocks) {
            for (int k = 0; k < block.instructions.size(); k++) {
                if (!(block.instructions.get(k) instanceof Move)) continue;
                MachineInstruction move = block.instructions.remove(k);
                assertThrows(AssertionError.class, () -> Checker.passes(blocks, MACHINE));
                block.instructions.add(k, move);
                dropped++;
            }
        }
        assertTrue(dropped > 6 && Checker.passes(blocks, MACHINE));
    }

    /**
     * Allocates {@code do { if (rare) call(); temporaries...; i += step; } while (...)}, with values living across it.
     */
    private void loop(LiveRange step, int passing, int temporaries) {
        List<LiveRange> passers = new ArrayList<>();
        for (int k = 0; k < passing; k++) passers.add(define(entry));
        if (!step.isRematerializable) add(entry, step);
        LiveRange counter = variable();
        header.params = new LiveRange[] {counter};
        jump(entry, header, define(entry));
        branch(header, cold, hot);
        add(cold, null).clobbers = REGISTERS;
        jump(cold, latch);
        LiveRange[] busy = new LiveRange[temporaries];
        for (int k = 0; k < temporaries; k++) busy[k] = define(hot);
        add(hot, null, busy);
        jump(hot, latch);
        LiveRange next = variable();
        add(latch, next, counter, step).tied = 1;
        branch(latch, again, exit);
        jump(again, header, next);
        header.heads(again);
        for (LiveRange passer : passers) add(exit, null, passer);
        add(exit, null, next);
        Allocator.allocate(blocks, MACHINE);
    }

    private static long movesIn(CodeBlock... some) {
        long count = 0;
        for (CodeBlock block : some)
            count += block.instructions.stream().filter(Move.class::isInstance).count();
        return count;
    }

    private CodeBlock block(float frequency, boolean isCold) {
        blocks.add(new CodeBlock(blocks.size(), frequency, isCold));
        return blocks.getLast();
    }

    private static LiveRange variable() {
        return new LiveRange(0, 8, false);
    }

    private static LiveRange define(CodeBlock block) {
        LiveRange result = variable();
        add(block, result);
        return result;
    }

    private static MachineInstruction add(CodeBlock block, @Nullable LiveRange result, LiveRange... uses) {
        MachineInstruction instruction = new MachineInstruction();
        instruction.result = result;
        instruction.uses = uses;
        block.instructions.add(instruction);
        return instruction;
    }

    private static void jump(CodeBlock from, CodeBlock to, LiveRange... arguments) {
        add(from, null, arguments).takesAnything = true;
        from.addSuccessor(to);
    }

    private static void branch(CodeBlock from, CodeBlock then, CodeBlock otherwise) {
        add(from, null);
        from.addSuccessor(then);
        from.addSuccessor(otherwise);
    }
}
