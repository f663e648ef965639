package dev.culebra.regalloc;

import static dev.culebra.regalloc.RegisterFile.MEMORY;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Puts each variable's stores where they run least often, and shares out the stack slots. */
final class Spills {
    private static final int MIN_SLOT_BYTES = 8;

    private Spills() {}

    /** Gives the size of the spill area. */
    static int place(List<? extends CodeBlock> blocks) {
        List<LiveRange> stored = new ArrayList<>();
        for (CodeBlock block : blocks) {
            for (MachineInstruction instruction : block.instructions) {
                if (!(instruction instanceof Move move) || move.to != MEMORY) continue;
                if (move.target.slot < 0) stored.add(move.target);
                move.target.slot = 0;
                if (move.isSpill) move.target.storeFrequency += block.frequency;
            }
        }
        if (stored.isEmpty()) return 0;
        for (LiveRange variable : stored) {
            variable.isStoredAtDefinition =
                    variable.block != null && variable.storeFrequency > variable.block.frequency;
        }
        for (CodeBlock block : blocks) moveStores(block);
        return assignSlots(stored);
    }

    private static void moveStores(CodeBlock block) {
        List<MachineInstruction> out = new ArrayList<>(block.instructions.size());
        for (LiveRange param : block.params) {
            int register = param.isStoredAtDefinition ? block.entry.registerOf(param) : MEMORY;
            if (register != MEMORY) out.add(Move.spill(param, register));
        }
        for (MachineInstruction instruction : block.instructions) {
            if (instruction instanceof Move move && move.isSpill && move.target.isStoredAtDefinition) continue;
            out.add(instruction);
            LiveRange result = instruction.result;
            if (result != null && result.isStoredAtDefinition) out.add(Move.spill(result, instruction.resultRegister));
        }
        block.instructions = out;
    }

    /** Assigns slots by a linear scan, in which a slot passes only to a variable of the same size. */
    private static int assignSlots(List<LiveRange> stored) {
        // An event is a position, then whether the range ends there, then the variable.
        long[] events = new long[2 * stored.size()];
        for (int k = 0; k < stored.size(); k++) {
            events[2 * k] = 2L * stored.get(k).start << 32 | k;
            events[2 * k + 1] = (2L * stored.get(k).end + 1) << 32 | k;
        }
        Arrays.sort(events);
        List<List<LiveRange>> expired = new ArrayList<>();
        int size = 0;
        for (long event : events) {
            LiveRange variable = stored.get((int) event);
            int bytes = Math.max(variable.bytes, MIN_SLOT_BYTES);
            while (expired.size() <= Integer.numberOfTrailingZeros(bytes)) expired.add(new ArrayList<>());
            List<LiveRange> free = expired.get(Integer.numberOfTrailingZeros(bytes));
            if ((event >> 32 & 1) != 0) {
                free.add(variable);
            } else if (free.isEmpty()) {
                variable.slot = (size + bytes - 1) & -bytes;
                size = variable.slot + bytes;
            } else {
                variable.slot = free.removeLast().slot;
            }
        }
        return size;
    }
}
