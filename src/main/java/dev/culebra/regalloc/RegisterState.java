package dev.culebra.regalloc;

import static dev.culebra.regalloc.RegisterFile.MEMORY;
import static dev.culebra.regalloc.RegisterFile.bit;
import static dev.culebra.regalloc.RegisterFile.first;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What each register holds at the allocator's current position. A variable is in at most one. */
final class RegisterState {
    private final RegisterFile machine;
    private final @Nullable LiveRange[] holders = new LiveRange[RegisterFile.REGISTERS];

    long occupied;
    /** These registers have been written. */
    long touched;
    /** The current loop needs to find its own variables in these registers when it comes round. */
    long reserved;

    private long saved;

    RegisterState(RegisterFile machine) {
        this.machine = machine;
    }

    LiveRange holder(int register) {
        return Objects.requireNonNull(holders[register]);
    }

    /** Tells whether the register's variable can be dropped with no store. */
    boolean isSaved(int register) {
        return (saved & bit(register)) != 0;
    }

    void assign(LiveRange variable, int register, boolean isSaved) {
        assert holders[register] == null && variable.register == MEMORY;
        holders[register] = variable;
        variable.register = register;
        occupied |= bit(register);
        touched |= bit(register);
        if (isSaved || variable.isRematerializable) saved |= bit(register);
    }

    void release(LiveRange variable) {
        if (variable.register == MEMORY) return;
        holders[variable.register] = null;
        occupied &= ~bit(variable.register);
        saved &= ~bit(variable.register);
        variable.register = MEMORY;
    }

    void forgetSaved(int register) {
        saved &= ~bit(register);
    }

    void clear() {
        while (occupied != 0) release(holder(first(occupied)));
    }

    Snapshot snapshot() {
        return new Snapshot(holders.clone(), occupied, saved);
    }

    void restore(Snapshot snapshot) {
        clear();
        for (long rest = snapshot.occupied(); rest != 0; rest &= rest - 1) {
            assign(snapshot.holder(first(rest)), first(rest), snapshot.isSaved(first(rest)));
        }
    }

    long free(LiveRange variable) {
        return machine.banks[variable.bank] & ~occupied;
    }

    /** Gives the best of some candidates for a variable, or {@link RegisterFile#MEMORY} if there are none. */
    int best(LiveRange variable, long candidates, long preferred) {
        if (candidates == 0) return MEMORY;
        long choice = narrow(candidates, ~variable.unsafe);
        choice = narrow(choice, bit(variable.wanted()));
        choice = narrow(choice, ~reserved);
        choice = narrow(choice, preferred);
        return first(narrow(choice, ~machine.costly));
    }

    /** Gives the better of the candidates, or all if none is. */
    static long narrow(long candidates, long better) {
        return (candidates & better) != 0 ? candidates & better : candidates;
    }
}
