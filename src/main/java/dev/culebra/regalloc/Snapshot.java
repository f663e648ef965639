package dev.culebra.regalloc;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the registers hold at one end of a block. A live variable that is in none of them is in its slot.
 *
 * @param saved the registers whose variable is in its slot as well
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
record Snapshot(@Nullable Variable[] holders, long occupied, long saved) {
    static final Snapshot EMPTY = new Snapshot(new Variable[Machine.REGISTERS], 0, 0);

    Variable holder(int register) {
        return Objects.requireNonNull(holders[register]);
    }

    int registerOf(Variable variable) {
        if (variable.home != Machine.MEMORY && holders[variable.home] == variable) return variable.home;
        for (long rest = occupied; rest != 0; rest &= rest - 1) {
            if (holders[Machine.first(rest)] == variable) return Machine.first(rest);
        }
        return Machine.MEMORY;
    }

    boolean holds(Variable variable) {
        return registerOf(variable) != Machine.MEMORY;
    }

    boolean isSaved(int register) {
        return (saved & Machine.bit(register)) != 0;
    }
}
