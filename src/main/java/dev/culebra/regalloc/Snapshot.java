package dev.culebra.regalloc;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What the registers hold at one end of a block. A live variable that is in none of them is in its slot.
 *
 * @param saved the registers whose variable is in its slot as well
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
record Snapshot(@Nullable LiveRange[] holders, long occupied, long saved) {
    static final Snapshot EMPTY = new Snapshot(new LiveRange[RegisterFile.REGISTERS], 0, 0);

    LiveRange holder(int register) {
        return Objects.requireNonNull(holders[register]);
    }

    int registerOf(LiveRange variable) {
        if (variable.home != RegisterFile.MEMORY && holders[variable.home] == variable) return variable.home;
        for (long rest = occupied; rest != 0; rest &= rest - 1) {
            if (holders[RegisterFile.first(rest)] == variable) return RegisterFile.first(rest);
        }
        return RegisterFile.MEMORY;
    }

    boolean holds(LiveRange variable) {
        return registerOf(variable) != RegisterFile.MEMORY;
    }

    boolean isSaved(int register) {
        return (saved & RegisterFile.bit(register)) != 0;
    }
}
