package dev.culebra.regalloc;

import static dev.culebra.regalloc.MachineInstruction.has;
import static dev.culebra.regalloc.RegisterFile.MEMORY;
import static dev.culebra.regalloc.RegisterFile.bit;
import static dev.culebra.regalloc.RegisterFile.first;

import java.util.ArrayList;
import java.util.List;

/**
 * Allocates in one forward pass over the blocks. Each instruction gets its operands into registers, and when there is
 * none to spare, evicts the variable whose next use is furthest away. A variable that is live and in no register is in
 * its slot. {@link Joins} picks the state in which a loop or a merge begins, and moves on the edges establish it; that
 * is what keeps spills off the hot path:
 *
 * <pre>
 *   loop:  ...                  x is in r1
 *          branch cold, join
 *   cold:  store x              the call clobbers r1
 *          call
 *          load r1, x           join begins as its hot predecessor ends
 *   join:  ...
 * </pre>
 *
 * Last, {@link Spills} replaces a variable's stores by one at its definition if that runs less often.
 */
public final class Allocator {
    /** Leaving a loop counts as this many instructions. */
    private static final long LOOP_EXIT_DISTANCE = 1 << 24;

    /**
     * What the prologue must provide.
     *
     * @param spillBytes the size of the spill area
     * @param touched the registers that variables were given
     */
    public record Needs(int spillBytes, long touched) {}

    private final RegisterFile machine;
    private final RegisterState registers;
    private final ParallelMove moves;
    private CodeBlock block;
    private List<MachineInstruction> out = new ArrayList<>();
    private int position;
    /** This holds the registers that the current instruction has claimed. */
    private long locked;

    private Allocator(List<? extends CodeBlock> blocks, RegisterFile machine) {
        this.machine = machine;
        this.registers = new RegisterState(machine);
        this.moves = new ParallelMove(machine, registers);
        this.block = blocks.get(0);
    }

    /**
     * Allocates a procedure. The first block's parameters arrive in the registers that they {@link LiveRange#prefer}.
     */
    public static Needs allocate(List<? extends CodeBlock> blocks, RegisterFile machine) {
        int[] arrivals = new int[blocks.get(0).params.length];
        for (int k = 0; k < arrivals.length; k++) arrivals[k] = blocks.get(0).params[k].hint;
        Liveness.analyse(blocks, machine.banks.length);
        Allocator allocator = new Allocator(blocks, machine);
        Joins joins = new Joins(blocks, machine, allocator.registers, allocator.moves);
        for (CodeBlock block : blocks) {
            if (block.index == 0) joins.enterProcedure(arrivals);
            else joins.enter(block);
            allocator.allocate(block);
            joins.leave(block);
        }
        Needs needs = new Needs(Spills.place(blocks), allocator.registers.touched);
        assert Checker.passes(blocks, machine);
        return needs;
    }

    private void allocate(CodeBlock next) {
        block = next;
        position = block.firstPosition;
        out = new ArrayList<>(block.instructions.size() + 4);
        for (long rest = registers.occupied; rest != 0; rest &= rest - 1) {
            LiveRange variable = registers.holder(first(rest));
            if (variable.isRematerializable ? isFinished(variable) : variable.isUnused) registers.release(variable);
        }
        for (MachineInstruction instruction : block.instructions) {
            position = instruction.position;
            instruction.places = new byte[instruction.uses.length];
            if (instruction.takesAnything) takeAsTheyAre(instruction);
            else allocate(instruction);
            out.add(instruction);
        }
        block.instructions = out;
    }

    private void takeAsTheyAre(MachineInstruction instruction) {
        LiveRange[] uses = instruction.uses;
        for (int k = 0; k < uses.length; k++) instruction.places[k] = (byte) uses[k].register;
        releaseDead(instruction);
    }

    private void allocate(MachineInstruction instruction) {
        LiveRange[] uses = instruction.uses;
        for (int k = 0; k < uses.length; k++) {
            if (uses[k].isRematerializable) instruction.dies[k] = isFinished(uses[k]);
        }
        locked = instruction.overwritten();
        if (locked != 0) makeWay(instruction);
        int start = instruction.fixedCount();
        for (int k = start; k < uses.length; k++) locked |= bit(uses[k].register);
        int inMemory = chooseMemoryOperand(instruction);
        int tied = chooseTiedOperand(instruction, inMemory);
        int overwritten = instruction.destroyed | (tied < 0 ? 0 : 1 << tied);
        for (int k = start; k < uses.length; k++) if (k != inMemory && !has(overwritten, k)) load(uses[k]);
        for (int k = start; k < uses.length; k++) instruction.places[k] = (byte) uses[k].register;
        long taken = 0;
        for (int rest = overwritten; rest != 0; rest &= rest - 1) {
            int k = Integer.numberOfTrailingZeros(rest);
            instruction.places[k] = (byte) sacrifice(instruction, k, k == tied, taken);
            taken |= bit(instruction.places[k]);
        }
        registers.touched |= taken;
        releaseDead(instruction);
        if (instruction.result != null) define(instruction, instruction.result, tied);
    }

    /** Empties the registers that an instruction overwrites, and fills those that it fixes. */
    private void makeWay(MachineInstruction instruction) {
        int[] fixed = instruction.fixed;
        for (int k = 0; fixed != null && k < fixed.length; k++) {
            moves.add(instruction.uses[k], instruction.uses[k].register, instruction.uses[k], fixed[k]);
            instruction.places[k] = (byte) fixed[k];
        }
        for (long rest = registers.occupied & locked; rest != 0; rest &= rest - 1) {
            int from = first(rest);
            LiveRange variable = registers.holder(from);
            int refuge = registers.best(variable, registers.free(variable) & ~locked, 0);
            if (variable.isRematerializable || !outlivesFixing(instruction, variable)) {
                registers.release(variable);
            } else if (refuge == MEMORY) {
                evict(variable);
            } else {
                moves.add(variable, from, variable, refuge);
                relocate(variable, refuge);
            }
        }
        moves.resolve(registers.occupied | locked, position, out);
    }

    /** Tells whether a variable is still needed once the fixed operands are in their registers. */
    private static boolean outlivesFixing(MachineInstruction instruction, LiveRange variable) {
        boolean outlives = true;
        for (int k = 0; k < instruction.uses.length; k++) {
            if (instruction.uses[k] == variable) outlives = k >= instruction.fixedCount() || !instruction.dies[k];
        }
        return outlives;
    }

    /** Gives an operand that is in no register and is better left so, or -1. */
    private int chooseMemoryOperand(MachineInstruction instruction) {
        int choice = -1;
        for (int rest = instruction.mayBeInMemory; rest != 0; rest &= rest - 1) {
            int k = Integer.numberOfTrailingZeros(rest);
            LiveRange use = instruction.uses[k];
            if (use.register != MEMORY || instruction.tied == 1 << k) continue;
            if (!isWorthLoading(use)) choice = k;
        }
        return choice;
    }

    private boolean isWorthLoading(LiveRange variable) {
        // Interleaved strips use a constant several times running, and loads would be their bottleneck.
        int horizon = variable.isRematerializable ? Math.min(position + 2, block.lastPosition) : block.lastPosition;
        return variable.useAfter(position, false) <= horizon && (registers.free(variable) & ~locked) != 0;
    }

    private static int chooseTiedOperand(MachineInstruction instruction, int inMemory) {
        int choice = -1;
        int bestMerit = -1;
        for (int rest = instruction.tied; rest != 0; rest &= rest - 1) {
            int k = Integer.numberOfTrailingZeros(rest);
            int register = instruction.uses[k].register;
            boolean isWanted = instruction.result != null && register == instruction.result.wanted();
            int merit = register == MEMORY ? 2 : (instruction.dies[k] ? 3 : 0) + (isWanted ? 1 : 0);
            if (k != inMemory && merit > bestMerit) {
                choice = k;
                bestMerit = merit;
            }
        }
        return choice;
    }

    private void load(LiveRange variable) {
        if (variable.register != MEMORY) return;
        int register = claim(variable, 0);
        out.add(Move.copy(variable, MEMORY, register));
        registers.assign(variable, register, true);
    }

    /** Gives a register that holds operand k and may be overwritten: its own if it dies, or else a copy. */
    private int sacrifice(MachineInstruction instruction, int k, boolean isTied, long taken) {
        LiveRange variable = instruction.uses[k];
        LiveRange heir = isTied && instruction.result != null ? instruction.result : variable;
        boolean hasRoom = Long.bitCount(registers.free(variable) & ~locked) > 1;
        if (variable.isRematerializable && hasRoom && isWorthLoading(variable)) load(variable);
        int own = variable.register;
        boolean isExclusive = own != MEMORY && (taken & bit(own)) == 0;
        for (int other = 0; instruction.isEarlyClobber && other < instruction.uses.length; other++) {
            isExclusive &= other == k || instruction.uses[other] != variable;
        }
        if (isExclusive && instruction.dies[k]) return own;
        // Where the result belongs in the operand's register, the operand is the one to leave.
        boolean leaves = isExclusive && heir != variable && heir.wanted() == own && !isKeptByLoop(variable);
        int copy = claim(leaves ? variable : heir, 0);
        out.add(Move.copy(variable, own, copy));
        if (leaves) relocate(variable, copy);
        return leaves ? own : copy;
    }

    private void define(MachineInstruction instruction, LiveRange result, int tied) {
        int register = tied >= 0 ? instruction.places[tied] : instruction.fixedResult;
        if (register == MEMORY) {
            long preferred = 0;
            for (int rest = instruction.preferred; rest != 0; rest &= rest - 1) {
                preferred |= bit(instruction.places[Integer.numberOfTrailingZeros(rest)]);
            }
            if (!instruction.isEarlyClobber) locked = 0;
            register = claim(result, preferred);
        }
        instruction.resultRegister = register;
        result.home = register;
        registers.assign(result, register, false);
        if (result.isUnused) registers.release(result);
    }

    /** Locks an empty register, chosen to suit a variable. */
    private int claim(LiveRange variable, long preferred) {
        long candidates = machine.banks[variable.bank] & ~locked;
        int register = registers.best(variable, candidates & ~registers.occupied, preferred);
        if (register == MEMORY) {
            long furthest = -1;
            for (long rest = candidates; rest != 0; rest &= rest - 1) {
                // One that needs no store is cheaper to lose, and a constant cheaper still.
                LiveRange holder = registers.holder(first(rest));
                long distance = distanceToUse(holder)
                        * (holder.isRematerializable ? 8 : registers.isSaved(first(rest)) ? 2 : 1);
                if (distance > furthest) {
                    furthest = distance;
                    register = first(rest);
                }
            }
            if (register == MEMORY)
                throw new IllegalStateException("an instruction needs more registers than there are");
            evict(registers.holder(register));
        }
        locked |= bit(register);
        return register;
    }

    /** Counts the instructions until a variable's next use, round the loops that keep it or else out of them. */
    private long distanceToUse(LiveRange variable) {
        long next = variable.useAfter(position, block.isCold);
        long exits = 0;
        for (CodeBlock loop = block.loop; loop != null && next > loop.loopEnd.lastPosition; loop = loop.outerLoop) {
            int earliest = variable.useAfter(loop.firstPosition, block.isCold);
            if (earliest <= position && variable.block != loop && loop.entry.holds(variable)) {
                return exits + loop.loopEnd.lastPosition - position + earliest - loop.firstPosition;
            }
            exits += LOOP_EXIT_DISTANCE;
        }
        return exits + next - position;
    }

    /** Tells whether there is no point in keeping a rematerialisable variable any longer. */
    private boolean isFinished(LiveRange variable) {
        int horizon = block.loop == null ? LiveRange.NEVER - 1 : block.loop.loopEnd.lastPosition;
        return !isKeptByLoop(variable) && variable.useAfter(position, block.isCold) > horizon;
    }

    private boolean isKeptByLoop(LiveRange variable) {
        return block.loop != null && variable.block != block.loop && block.loop.entry.holds(variable);
    }

    private void releaseDead(MachineInstruction instruction) {
        for (int k = 0; k < instruction.uses.length; k++) {
            LiveRange use = instruction.uses[k];
            boolean dies = instruction.takesAnything && use.isRematerializable ? isFinished(use) : instruction.dies[k];
            if (dies) registers.release(use);
        }
    }

    private void evict(LiveRange variable) {
        if (!registers.isSaved(variable.register)) out.add(Move.spill(variable, variable.register));
        registers.release(variable);
    }

    private void relocate(LiveRange variable, int register) {
        boolean isSaved = registers.isSaved(variable.register);
        registers.release(variable);
        registers.assign(variable, register, isSaved);
    }
}
