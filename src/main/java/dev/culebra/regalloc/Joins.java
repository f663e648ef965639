package dev.culebra.regalloc;

import static dev.culebra.regalloc.RegisterFile.MEMORY;
import static dev.culebra.regalloc.RegisterFile.bit;
import static dev.culebra.regalloc.RegisterFile.first;

import java.util.List;

/** Decides what the registers hold as a block begins, and adds the moves that make it so on each edge. */
final class Joins {
    private final List<? extends CodeBlock> blocks;
    private final RegisterFile machine;
    private final RegisterState registers;
    private final ParallelMove moves;

    Joins(List<? extends CodeBlock> blocks, RegisterFile machine, RegisterState registers, ParallelMove moves) {
        this.blocks = blocks;
        this.machine = machine;
        this.registers = registers;
        this.moves = moves;
    }

    void enterProcedure(int[] arrivals) {
        CodeBlock block = blocks.get(0);
        for (int k = 0; k < arrivals.length; k++) settle(block.params[k], arrivals[k]);
        block.entry = registers.snapshot();
    }

    void enter(CodeBlock block) {
        CodeBlock from = block.predecessors.get(0);
        if (block.isLoopHeader()) {
            new LoopEntry(blocks, machine, registers, block).choose();
            block.entry = registers.snapshot();
        }
        adoptLoop(block);
        if (from.successors.size() > 1) enterBranchTarget(block, from);
        else if (!block.isLoopHeader()) enterMerge(block);
        if (!block.isLoopHeader()) block.entry = registers.snapshot();
        if (from.successors.size() > 1) return;
        for (CodeBlock predecessor : block.predecessors)
            if (predecessor.index < block.index) connect(predecessor, block);
    }

    void leave(CodeBlock block) {
        block.exit = registers.snapshot();
        if (block.successors.size() != 1) return;
        CodeBlock target = block.successors.get(0);
        if (target.index <= block.index) {
            connect(block, target);
            return;
        }
        // Later predecessors will aim for the registers in which this one has its arguments.
        for (int k = 0; k < target.params.length && !block.isCold && !target.isLoopHeader(); k++) {
            if (target.params[k].wanted() == MEMORY)
                target.params[k].home = block.terminator().place(k);
        }
    }

    private void adoptLoop(CodeBlock block) {
        Snapshot header = block.loop == null ? Snapshot.EMPTY : block.loop.entry;
        registers.reserved = header.occupied();
        for (long rest = header.occupied(); rest != 0; rest &= rest - 1) header.holder(first(rest)).home = first(rest);
    }

    private void enterBranchTarget(CodeBlock block, CodeBlock from) {
        registers.restore(from.exit);
        long live = 0;
        for (LiveRange variable : block.liveIn) live |= bit(variable.register);
        for (long rest = registers.occupied & ~live; rest != 0; rest &= rest - 1) {
            LiveRange variable = registers.holder(first(rest));
            if (!variable.isRematerializable) registers.release(variable);
        }
    }

    /**
     * Begins a merge as its most frequent predecessor ends. Of equals an empty one is chosen, which then needs no jump.
     */
    private void enterMerge(CodeBlock block) {
        CodeBlock primary = block.predecessors.get(0);
        for (CodeBlock from : block.predecessors) {
            boolean isShorter = from.instructions.size() < primary.instructions.size();
            if (from.frequency > primary.frequency || (from.frequency == primary.frequency && isShorter))
                primary = from;
        }
        registers.restore(primary.exit);
        for (CodeBlock from : block.predecessors) if (from != primary) weaken(from, from.isCold && !primary.isCold);
        long arguments = 0;
        for (int k = 0; k < block.params.length; k++)
            arguments |= bit(primary.terminator().place(k));
        for (int k = 0; k < block.params.length; k++) {
            LiveRange param = block.params[k];
            long own = bit(primary.terminator().place(k));
            long candidates = RegisterState.narrow(registers.free(param), own | ~arguments);
            long natural = RegisterState.narrow(candidates, own | bit(param.wanted()));
            settle(param, registers.best(param, natural, own));
        }
    }

    /** Gives up what another predecessor would have to work for, to no purpose. */
    private void weaken(CodeBlock from, boolean isRare) {
        for (long rest = registers.occupied; rest != 0; rest &= rest - 1) {
            LiveRange variable = registers.holder(first(rest));
            int there = from.exit.registerOf(variable);
            if (there != MEMORY && !from.exit.isSaved(there)) registers.forgetSaved(first(rest));
            if (there == MEMORY && variable.isRematerializable && !isRare) registers.release(variable);
        }
    }

    private void settle(LiveRange param, int register) {
        param.home = register;
        if (register != MEMORY) registers.assign(param, register, false);
    }

    private void connect(CodeBlock from, CodeBlock to) {
        MachineInstruction jump = from.instructions.removeLast();
        for (long rest = from.exit.occupied() & ~from.exit.saved(); rest != 0; rest &= rest - 1) {
            LiveRange variable = from.exit.holder(first(rest));
            if (!to.entry.holds(variable)) from.instructions.add(Move.spill(variable, first(rest)));
        }
        for (int k = 0; k < to.params.length; k++) {
            LiveRange param = to.params[k];
            if (!param.isUnused) moves.add(jump.uses[k], jump.place(k), param, to.entry.registerOf(param));
        }
        for (long rest = to.entry.occupied(); rest != 0; rest &= rest - 1) {
            LiveRange variable = to.entry.holder(first(rest));
            if (variable.block != to) moves.add(variable, from.exit.registerOf(variable), variable, first(rest));
        }
        moves.resolve(to.entry.occupied(), jump.position, from.instructions);
        from.instructions.add(jump);
    }
}
