package dev.culebra.regalloc;

import static dev.culebra.regalloc.RegisterFile.MEMORY;

import org.jspecify.annotations.Nullable;

/**
 * What the allocator knows of an instruction: the variables that it reads and defines, and where they may be. A set of
 * operands is an {@code int} in which bit k stands for {@code uses[k]}. With no constraint, each operand is in some
 * register, and the result may take the register of an operand that dies.
 */
public class MachineInstruction {
    private static final byte[] NO_PLACES = {};
    private static final boolean[] NO_DEATHS = {};

    public @Nullable LiveRange result;
    public LiveRange[] uses = LiveRange.NONE;

    /** The result overwrites one of these operands, whichever suits. */
    public int tied;
    /** The result would best share a register with one of these. */
    public int preferred;
    /** Each of these is overwritten with rubbish. */
    public int destroyed;
    /** At most one of these may be read from memory. */
    public int mayBeInMemory;
    /** This is true if all operands may be anywhere, as a jump's arguments may. */
    public boolean takesAnything;
    /** This is what is written shares no register with another operand. */
    public boolean isEarlyClobber;
    /** This holds the register of each of the first operands. Those registers are overwritten. */
    public int @Nullable [] fixed;

    public int fixedResult = MEMORY;
    /** These registers are overwritten, perhaps before the operands that are not fixed are read. */
    public long clobbers;

    int position;
    boolean[] dies = NO_DEATHS;

    byte[] places = NO_PLACES;
    int resultRegister = MEMORY;

    /** Gives the register of an operand once it is allocated, or {@link RegisterFile#MEMORY}. */
    public final int place(int use) {
        return places[use];
    }

    public final int resultRegister() {
        return resultRegister;
    }

    final int fixedCount() {
        return fixed == null ? 0 : fixed.length;
    }

    /** Gives the registers that no variable survives in. */
    final long overwritten() {
        long registers = clobbers | RegisterFile.bit(fixedResult);
        if (fixed != null) for (int register : fixed) registers |= RegisterFile.bit(register);
        return registers;
    }

    static boolean has(int operands, int use) {
        return use < Integer.SIZE && (operands >>> use & 1) != 0;
    }
}
