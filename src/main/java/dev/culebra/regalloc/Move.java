package dev.culebra.regalloc;

import static dev.culebra.regalloc.RegisterFile.MEMORY;

/**
 * A copy that the allocator inserts. Each end is a register, or {@link RegisterFile#MEMORY} for the slot of {@code source}
 * or {@code target}; never both. A rematerialisable source in memory is to be made afresh.
 */
public final class Move extends MachineInstruction {
    public final LiveRange source;
    public final int from;
    public final LiveRange target;
    public final int to;

    /**
     * This says whether it only saves a variable in its own slot, which a store at the definition would make needless.
     */
    final boolean isSpill;

    Move(LiveRange source, int from, LiveRange target, int to, boolean isSpill) {
        this.source = source;
        this.from = from;
        this.target = target;
        this.to = to;
        this.isSpill = isSpill;
    }

    static Move copy(LiveRange variable, int from, int to) {
        return new Move(variable, from, variable, to, false);
    }

    static Move spill(LiveRange variable, int from) {
        return new Move(variable, from, variable, MEMORY, true);
    }
}
