package dev.culebra.regalloc;

import static dev.culebra.regalloc.RegisterFile.MEMORY;
import static dev.culebra.regalloc.RegisterFile.bit;
import static dev.culebra.regalloc.RegisterFile.first;

import java.util.ArrayList;
import java.util.List;

/**
 * Chooses what a loop keeps in registers. The variables that it defines come first. The registers that they never need
 * go to the invariants that the loop uses most, constants among them, which are loaded before it. Any still left may
 * keep variables that only pass through.
 */
final class LoopEntry {
    /** Registers that parameters leave free, for operands. */
    private static final int HEADROOM = 2;

    private final List<? extends CodeBlock> blocks;
    private final RegisterFile machine;
    private final RegisterState registers;
    private final CodeBlock header;
    private final CodeBlock preheader;

    /** This holds the invariants that the loop uses, and its parameters, each with a weight. */
    private final List<LiveRange> used = new ArrayList<>();
    /** This holds how many more invariants each bank has room for. */
    private final int[] room;

    private long clobbered;

    LoopEntry(List<? extends CodeBlock> blocks, RegisterFile machine, RegisterState registers, CodeBlock header) {
        this.blocks = blocks;
        this.machine = machine;
        this.registers = registers;
        this.header = header;
        this.preheader = header.predecessors.get(0);
        this.room = new int[machine.banks.length];
    }

    void choose() {
        survey();
        sortByWeight();
        List<LiveRange> invariants = chooseInvariants();
        registers.clear();
        registers.reserved = 0;
        for (LiveRange variable : invariants) keepInPlace(variable, preheader.exit.registerOf(variable));
        List<LiveRange> params = chooseParams();
        for (int k = 0; k < header.params.length; k++) {
            if (params.contains(header.params[k]))
                keepInPlace(header.params[k], preheader.terminator().place(k));
        }
        for (LiveRange param : params) place(param);
        for (LiveRange variable : invariants) place(variable);
    }

    private void survey() {
        int[] pressure = new int[room.length];
        for (LiveRange param : header.params) weigh(param, 0);
        for (CodeBlock block : blocks.subList(header.index, header.loopEnd.index + 1)) {
            if (block.isCold && !header.isCold) continue;
            long overwritten = 0;
            for (MachineInstruction instruction : block.instructions) {
                overwritten |= instruction.overwritten();
                if (!instruction.takesAnything) weighUses(instruction, block.frequency);
            }
            clobbered |= overwritten;
            for (int bank = 0; bank < room.length; bank++) {
                // Of the two registers that a division takes, one holds an operand that is counted already.
                int lost = Math.max(0, Long.bitCount(overwritten & machine.banks[bank]) - 1);
                pressure[bank] = Math.max(pressure[bank], block.pressure[bank] + lost);
            }
        }
        for (int bank = 0; bank < room.length; bank++) room[bank] = Long.bitCount(machine.banks[bank]) - pressure[bank];
        for (LiveRange variable : header.liveIn) room[variable.bank]++;
    }

    private void weighUses(MachineInstruction instruction, float frequency) {
        for (int k = 0; k < instruction.uses.length; k++) {
            LiveRange use = instruction.uses[k];
            if (use.block != null && use.block.index >= header.index && use.weighedFor != header) continue;
            // An operand that is overwritten needs a copy, which costs about what making it afresh does.
            boolean isCopied = instruction.tied == 1 << k || MachineInstruction.has(instruction.destroyed, k);
            if (isCopied && use.isRematerializable) continue;
            boolean mayBeInMemory = MachineInstruction.has(instruction.mayBeInMemory, k);
            weigh(use, mayBeInMemory ? frequency : 3 * frequency);
            use.needsRegister |= !mayBeInMemory;
        }
    }

    private void weigh(LiveRange variable, float weight) {
        if (variable.weighedFor != header) {
            variable.weighedFor = header;
            variable.weight = 0;
            variable.needsRegister = false;
            used.add(variable);
        }
        variable.weight += weight;
    }

    /** Only as many as there are registers can matter, so a selection sort of those is linear. */
    private void sortByWeight() {
        int sorted = Math.min(used.size(), 2 * RegisterFile.REGISTERS);
        for (int k = 0; k < sorted; k++) {
            int heaviest = k;
            for (int j = k + 1; j < used.size(); j++) if (used.get(j).weight > used.get(heaviest).weight) heaviest = j;
            used.set(heaviest, used.set(k, used.get(heaviest)));
        }
    }

    private List<LiveRange> chooseInvariants() {
        int[] rank = new int[room.length];
        boolean[] needsSpare = new boolean[room.length];
        for (LiveRange variable : used) {
            boolean isLeftOut = variable.block != header && ++rank[variable.bank] > room[variable.bank];
            needsSpare[variable.bank] |= isLeftOut && variable.needsRegister;
        }
        for (int bank = 0; bank < room.length; bank++) if (needsSpare[bank]) room[bank]--;
        List<LiveRange> chosen = new ArrayList<>();
        for (LiveRange variable : used) if (variable.block != header && room[variable.bank]-- > 0) chosen.add(variable);
        for (long rest = preheader.exit.occupied(); rest != 0; rest &= rest - 1) {
            LiveRange variable = preheader.exit.holder(first(rest));
            boolean isKeptOutside = header.outerLoop != null && header.outerLoop.entry.holds(variable);
            boolean passes = variable.weighedFor != header && (isKeptOutside || !variable.isRematerializable);
            if (passes && room[variable.bank]-- > 0) chosen.add(variable);
        }
        return chosen;
    }

    private List<LiveRange> chooseParams() {
        int[] count = new int[room.length];
        List<LiveRange> chosen = new ArrayList<>();
        for (LiveRange variable : used) {
            int limit = Long.bitCount(machine.banks[variable.bank]) - HEADROOM;
            if (variable.block == header && count[variable.bank]++ < limit) chosen.add(variable);
        }
        return chosen;
    }

    private long unsafe(LiveRange variable) {
        return variable.block == header ? variable.unsafe : clobbered;
    }

    private void keepInPlace(LiveRange variable, int register) {
        boolean isWantedElsewhere =
                variable.block == header && (bit(variable.hint) & clobbered & ~variable.unsafe) != 0;
        if (!isWantedElsewhere && (registers.free(variable) & bit(register) & ~unsafe(variable)) != 0) {
            assign(variable, register);
        }
    }

    private void place(LiveRange variable) {
        if (variable.register != MEMORY) return;
        long candidates = RegisterState.narrow(registers.free(variable), ~unsafe(variable));
        if (variable.block == header) candidates = RegisterState.narrow(candidates, bit(variable.hint) & clobbered);
        if (candidates != 0) assign(variable, registers.best(variable, candidates, 0));
    }

    private void assign(LiveRange variable, int register) {
        int before = preheader.exit.registerOf(variable);
        boolean isSaved = variable.block != header && (before == MEMORY || preheader.exit.isSaved(before));
        registers.assign(variable, register, isSaved);
    }
}
