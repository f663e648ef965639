package dev.culebra.regalloc;

import static dev.culebra.regalloc.RegisterFile.MEMORY;
import static dev.culebra.regalloc.RegisterFile.bit;
import static dev.culebra.regalloc.RegisterFile.first;

import java.util.ArrayList;
import java.util.List;

/** Orders moves that are to happen at once. A move is safe when nothing else still needs what it overwrites. */
final class ParallelMove {
    private final RegisterFile machine;
    private final RegisterState registers;

    private final List<Move> pending = new ArrayList<>();
    private final int[] readers = new int[RegisterFile.REGISTERS];
    private long busy;

    ParallelMove(RegisterFile machine, RegisterState registers) {
        this.machine = machine;
        this.registers = registers;
    }

    void add(LiveRange source, int from, LiveRange target, int to) {
        if (from == to && (from != MEMORY || source == target)) return;
        pending.add(new Move(source, from, target, to, false));
        countReader(pending.getLast(), 1);
        busy |= bit(from) | bit(to);
    }

    /** Appends the moves added so far, disturbing no register in {@code live}. */
    void resolve(long live, int position, List<MachineInstruction> out) {
        busy |= live;
        while (!pending.isEmpty()) {
            int kept = 0;
            for (int k = 0; k < pending.size(); k++) {
                Move move = pending.get(k);
                if (move.to == MEMORY ? move.target.slotReaders > 0 : readers[move.to] > 0) pending.set(kept++, move);
                else emit(move, position, out);
            }
            if (kept == pending.size()) breakCycle(position, out);
            else pending.subList(kept, pending.size()).clear();
        }
        busy = 0;
    }

    private void countReader(Move move, int change) {
        if (move.from == MEMORY) move.source.slotReaders += change;
        else readers[move.from] += change;
    }

    /** Opens a cycle of pending moves by copying one's source aside. */
    private void breakCycle(int position, List<MachineInstruction> out) {
        Move move = pending.get(0);
        LiveRange aside = temporary(move.source.bank, move.source.bytes, position);
        int register = spareRegister(move.source.bank);
        busy |= bit(register);
        emit(new Move(move.source, move.from, aside, register, false), position, out);
        pending.set(0, new Move(aside, register, move.target, move.to, false));
        countReader(pending.get(0), 1);
    }

    private void emit(Move move, int position, List<MachineInstruction> out) {
        countReader(move, -1);
        if (move.from != MEMORY || move.to != MEMORY) {
            out.add(move);
            return;
        }
        int bank = move.source.bank;
        int spare = spareRegister(bank);
        int register = spare == MEMORY ? first(machine.banks[bank]) : spare;
        LiveRange lender = spare == MEMORY ? temporary(bank, machine.widths[bank], position) : null;
        if (lender != null) out.add(Move.copy(lender, register, MEMORY));
        out.add(Move.copy(move.source, MEMORY, register));
        out.add(new Move(move.source, register, move.target, MEMORY, false));
        if (lender != null) out.add(Move.copy(lender, MEMORY, register));
    }

    private int spareRegister(int bank) {
        long spare = RegisterState.narrow(machine.banks[bank] & ~busy, ~machine.costly);
        if (spare == 0) return MEMORY;
        registers.touched |= Long.lowestOneBit(spare);
        return first(spare);
    }

    private static LiveRange temporary(int bank, int bytes, int position) {
        LiveRange variable = new LiveRange(bank, bytes, false);
        variable.start = position;
        variable.end = position;
        return variable;
    }
}
