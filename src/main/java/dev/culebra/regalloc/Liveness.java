package dev.culebra.regalloc;

import static dev.culebra.regalloc.RegisterFile.MEMORY;

import java.util.Arrays;
import java.util.List;

/**
 * Finds what is live where, which operands die, how many registers each block needs, and the hints. The graph is
 * reducible, so there is no iteration: one backward pass ignores back edges, and then whatever is live into a loop's
 * header is live all through the loop.
 */
final class Liveness {
    /** The sets take time and memory in proportion to blocks times live variables. This bounds that product. */
    private static final long MAX_VISITS = 60_000_000;

    private final List<? extends CodeBlock> blocks;
    /** This holds a sparse set; each member knows its index. */
    private LiveRange[] live = new LiveRange[32];

    private int size;
    private long visits;
    private final int[] liveInBank;

    private Liveness(List<? extends CodeBlock> blocks, int banks) {
        this.blocks = blocks;
        this.liveInBank = new int[banks];
    }

    static void analyse(List<? extends CodeBlock> blocks, int banks) {
        Liveness liveness = new Liveness(blocks, banks);
        liveness.number();
        for (int k = blocks.size() - 1; k > 0; k--) liveness.findLiveIn(blocks.get(k));
        for (CodeBlock block : blocks) liveness.extendThroughLoop(block);
        for (int k = blocks.size() - 1; k >= 0; k--) liveness.annotate(blocks.get(k));
        liveness.clear();
    }

    private void number() {
        int position = 0;
        CodeBlock loop = null;
        for (CodeBlock block : blocks) {
            while (loop != null && block.index > loop.loopEnd.index) loop = loop.outerLoop;
            if (block.isLoopHeader()) {
                block.outerLoop = loop;
                loop = block;
            }
            block.loop = loop;
            block.firstPosition = position++;
            for (LiveRange param : block.params) define(param, block, block.firstPosition);
            for (MachineInstruction instruction : block.instructions) {
                instruction.position = position++;
                if (instruction.result != null) define(instruction.result, block, instruction.position);
            }
            block.lastPosition = position - 1;
        }
    }

    private static void define(LiveRange variable, CodeBlock block, int position) {
        assert variable.block == null && !variable.isRematerializable;
        variable.block = block;
        variable.start = position;
        variable.end = position;
    }

    private void findLiveIn(CodeBlock block) {
        startAtEndOf(block);
        for (int k = block.instructions.size() - 1; k >= 0; k--) {
            MachineInstruction instruction = block.instructions.get(k);
            if (instruction.result != null) remove(instruction.result);
            for (LiveRange use : instruction.uses) add(use);
        }
        for (LiveRange param : block.params) remove(param);
        block.liveIn = Arrays.copyOf(live, size);
    }

    private void extendThroughLoop(CodeBlock block) {
        CodeBlock header = block.isLoopHeader() ? block.outerLoop : block.loop;
        if (header == null) return;
        clear();
        for (LiveRange variable : block.liveIn) add(variable);
        for (LiveRange variable : header.liveIn) add(variable);
        visit(size);
        if (size > block.liveIn.length) block.liveIn = Arrays.copyOf(live, size);
    }

    private void annotate(CodeBlock block) {
        startAtEndOf(block);
        for (int k = 0; k < size; k++) live[k].end = Math.max(live[k].end, block.lastPosition);
        block.pressure = liveInBank.clone();
        if (block.successors.size() == 1) linkArguments(block);
        for (int k = block.instructions.size() - 1; k >= 0; k--) {
            MachineInstruction instruction = block.instructions.get(k);
            LiveRange result = instruction.result;
            if (result != null) result.isUnused = !remove(result);
            if (!block.isCold && instruction.overwritten() != 0) noteClobbers(instruction);
            addUses(instruction, block);
            notePressure(instruction, block);
            passHints(instruction, block);
        }
        for (LiveRange param : block.params) param.isUnused = param.liveIndex < 0;
    }

    /** Relates a jump's arguments to its target's parameters, whose slots are written on each edge into the block. */
    private static void linkArguments(CodeBlock block) {
        CodeBlock target = block.successors.get(0);
        LiveRange[] params = target.params;
        for (int k = 0; k < params.length; k++) {
            LiveRange argument = block.terminator().uses[k];
            params[k].start = Math.min(params[k].start, block.lastPosition);
            params[k].end = Math.max(params[k].end, block.lastPosition);
            boolean isFree = argument.partner == null && !argument.isRematerializable && argument != params[k];
            if (isFree && (!block.isCold || argument.block == block)) argument.partner = params[k];
            // Where one arm of a branch is empty, the others should compute into the registers that it passes.
            boolean leads = block.instructions.size() == 1 && !block.isCold && !target.isLoopHeader();
            if (leads && params[k].partner == null && !argument.isRematerializable) params[k].partner = argument;
        }
    }

    private void noteClobbers(MachineInstruction instruction) {
        long overwritten = instruction.overwritten();
        visit(size);
        for (int k = 0; k < size; k++) live[k].unsafe |= overwritten;
        for (int k = instruction.fixedCount(); k < instruction.uses.length; k++) {
            instruction.uses[k].unsafe |= overwritten;
        }
    }

    private void addUses(MachineInstruction instruction, CodeBlock block) {
        LiveRange[] uses = instruction.uses;
        boolean isOptional = instruction.takesAnything && instruction != block.terminator();
        instruction.dies = new boolean[uses.length];
        for (int k = 0; k < uses.length; k++) instruction.dies[k] = uses[k].liveIndex < 0;
        for (LiveRange use : uses) {
            add(use);
            use.end = Math.max(use.end, instruction.position);
            if (!isOptional) use.addUse(instruction.position, block.isCold);
        }
    }

    private void notePressure(MachineInstruction instruction, CodeBlock block) {
        for (int bank = 0; bank < liveInBank.length; bank++) {
            int copies = 0;
            for (int rest = instruction.destroyed; rest != 0; rest &= rest - 1) {
                if (instruction.uses[Integer.numberOfTrailingZeros(rest)].bank == bank) copies++;
            }
            if (instruction.isEarlyClobber && instruction.result != null && instruction.result.bank == bank) copies++;
            block.pressure[bank] = Math.max(block.pressure[bank], liveInBank[bank] + copies);
        }
    }

    /** An operand that turns into the result wants whatever register the result does. */
    private static void passHints(MachineInstruction instruction, CodeBlock block) {
        int[] fixed = instruction.fixed;
        for (int k = 0; fixed != null && k < fixed.length; k++) {
            if (!block.isCold || instruction.uses[k].block == block) instruction.uses[k].hint = fixed[k];
        }
        LiveRange result = instruction.result;
        if (result == null) return;
        for (int rest = instruction.tied | instruction.preferred; rest != 0; rest &= rest - 1) {
            int k = Integer.numberOfTrailingZeros(rest);
            LiveRange use = instruction.uses[k];
            if (!instruction.dies[k] || use.isRematerializable) continue;
            if (use.hint == MEMORY) use.hint = result.hint;
            if (use.partner == null && use != result.partner) use.partner = result.partner;
            return;
        }
    }

    private void startAtEndOf(CodeBlock block) {
        clear();
        for (CodeBlock successor : block.successors) {
            visit(successor.liveIn.length);
            for (LiveRange variable : successor.liveIn) add(variable);
        }
    }

    private void visit(int variables) {
        visits += variables;
        if (visits > MAX_VISITS) {
            throw new UnsupportedOperationException("it keeps thousands of values alive across thousands of branches");
        }
    }

    private void add(LiveRange variable) {
        if (variable.liveIndex >= 0 || variable.isRematerializable) return;
        if (size == live.length) live = Arrays.copyOf(live, 2 * size);
        variable.liveIndex = size;
        live[size++] = variable;
        liveInBank[variable.bank]++;
    }

    private boolean remove(LiveRange variable) {
        if (variable.liveIndex < 0) return false;
        LiveRange last = live[--size];
        live[variable.liveIndex] = last;
        last.liveIndex = variable.liveIndex;
        variable.liveIndex = -1;
        liveInBank[variable.bank]--;
        return true;
    }

    private void clear() {
        while (size > 0) live[--size].liveIndex = -1;
        Arrays.fill(liveInBank, 0);
    }
}
