package dev.culebra.regalloc;

import static dev.culebra.regalloc.MachineInstruction.has;
import static dev.culebra.regalloc.RegisterFile.MEMORY;
import static dev.culebra.regalloc.RegisterFile.bit;
import static dev.culebra.regalloc.RegisterFile.first;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Proves an allocation right, by induction. It assumes what the allocator claims of the start of a block, runs the
 * block on symbols, and checks that each operand is found where it is read and that each edge establishes the claims
 * of its target. It trusts nothing else: a variable that is missing from the claims is missed at its use.
 */
final class Checker {
    private final RegisterFile machine;
    private final CodeBlock block;
    private final @Nullable LiveRange[] registers;
    private final Map<Integer, LiveRange> slots = new HashMap<>();

    private Checker(RegisterFile machine, CodeBlock block) {
        this.machine = machine;
        this.block = block;
        this.registers = block.entry.holders().clone();
    }

    /** Gives true if the allocation is right, and throws otherwise. */
    static boolean passes(List<? extends CodeBlock> blocks, RegisterFile machine) {
        for (CodeBlock block : blocks) new Checker(machine, block).check();
        return true;
    }

    private void check() {
        for (LiveRange variable : block.liveIn)
            if (isClaimedInSlot(block, variable)) slots.put(variable.slot, variable);
        for (LiveRange param : block.params) if (!block.entry.holds(param)) slots.put(param.slot, param);
        for (MachineInstruction instruction : block.instructions) {
            if (instruction instanceof Move move) run(move);
            else if (instruction != block.terminator() || block.successors.size() != 1) run(instruction);
        }
        for (CodeBlock successor : block.successors) checkEdge(successor);
    }

    private static boolean isClaimedInSlot(CodeBlock block, LiveRange variable) {
        int register = block.entry.registerOf(variable);
        return register == MEMORY || block.entry.isSaved(register) || variable.isStoredAtDefinition;
    }

    private void run(Move move) {
        require(move.from != MEMORY || move.to != MEMORY, "a move from memory to memory");
        LiveRange content = read(move.source, move.from);
        require(content == null || content.bytes <= Math.max(move.source.bytes, move.target.bytes), "a narrow move");
        if (move.to == MEMORY) slots.put(move.target.slot, content);
        else registers[move.to] = content;
    }

    private @Nullable LiveRange read(LiveRange variable, int place) {
        if (place != MEMORY) return registers[place];
        return variable.isRematerializable ? variable : variable.slot < 0 ? null : slots.get(variable.slot);
    }

    private void run(MachineInstruction instruction) {
        long overwritten = instruction.overwritten();
        int inMemory = 0;
        boolean isTied = instruction.tied == 0;
        int shared = 0;
        for (int k = 0; k < instruction.uses.length; k++) {
            int place = instruction.place(k);
            require(read(instruction.uses[k], place) == instruction.uses[k], "an operand is not where it is read");
            if (instruction.takesAnything) continue;
            if (place == MEMORY) require(has(instruction.mayBeInMemory, k) && ++inMemory == 1, "an operand in memory");
            if (instruction.fixed != null && k < instruction.fixed.length) {
                require(place == instruction.fixed[k], "an operand is not in its fixed register");
            } else {
                require((bit(place) & instruction.overwritten()) == 0, "an operand is in a clobbered register");
            }
            if (has(instruction.destroyed, k)) overwritten |= bit(place);
            isTied |= has(instruction.tied, k) && place == instruction.resultRegister;
            if (place != MEMORY && (place == instruction.resultRegister || isDestroyed(instruction, place))) shared++;
        }
        require(isTied, "a result is not tied");
        int written = Integer.bitCount(instruction.destroyed) + (instruction.tied == 0 ? 0 : 1);
        require(!instruction.isEarlyClobber || shared == written, "an early clobber shares a register");
        for (long rest = overwritten; rest != 0; rest &= rest - 1) registers[first(rest)] = null;
        if (instruction.result != null) define(instruction, instruction.result);
    }

    private static boolean isDestroyed(MachineInstruction instruction, int register) {
        for (int k = 0; k < instruction.uses.length; k++) {
            if (has(instruction.destroyed, k) && instruction.place(k) == register) return true;
        }
        return false;
    }

    /** No stale copy from an earlier iteration can remain: a variable is never claimed before its definition. */
    private void define(MachineInstruction instruction, LiveRange result) {
        int register = instruction.resultRegister;
        boolean isAllowed = instruction.tied != 0 || (machine.banks[result.bank] & bit(register)) != 0;
        require(instruction.fixedResult == MEMORY ? isAllowed : register == instruction.fixedResult, "a stray result");
        registers[register] = result;
    }

    private void checkEdge(CodeBlock target) {
        for (int k = 0; k < target.params.length; k++) {
            LiveRange param = target.params[k];
            LiveRange found = read(param, target.entry.registerOf(param));
            require(param.isUnused || found == block.terminator().uses[k], "an argument is not passed");
        }
        for (long rest = target.entry.occupied(); rest != 0; rest &= rest - 1) {
            LiveRange variable = target.entry.holder(first(rest));
            require(variable.block == target || registers[first(rest)] == variable, "a register is lost on an edge");
        }
        for (LiveRange variable : target.liveIn) {
            require(
                    !isClaimedInSlot(target, variable) || read(variable, MEMORY) == variable,
                    "a slot is lost on an edge");
        }
    }

    private void require(boolean holds, String otherwise) {
        if (!holds) throw new AssertionError("register allocation, block " + block.index + ": " + otherwise);
    }
}
