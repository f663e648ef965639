package dev.culebra.x86.mir;

import dev.culebra.ir.Function;
import dev.culebra.x86.asm.Label;
import java.util.ArrayList;
import java.util.List;

/**
 * A function on its way to machine code. Its stack frame, from the stack pointer up:
 *
 * <pre>
 * | outgoing arguments | locals | spills | saved registers | return address | incoming arguments
 * </pre>
 */
public final class Procedure {
    /** A linkage says how a procedure is entered and left. */
    public enum Linkage {
        /**
         * The procedure follows the C convention. A leaf does, and a pure function, whose callers keep some registers.
         */
        C,
        /** The procedure takes arguments as C does, but saves no register, and checks the stack's limit. */
        INTERNAL,
        /**
         * The procedure is the entry of a framed program. The entry stub falls into it, and it leaves as an exit does.
         */
        OUTERMOST
    }

    public final Function function;
    public final Linkage linkage;

    /** This holds the registers that it must leave as it found them. */
    public final long preserved;

    public final Label label;
    public final List<MachineBlock> blocks = new ArrayList<>();

    public int outgoingBytes;
    int localBytes;
    public int spillBytes;
    /** This holds the registers that it must save for its caller. */
    public long saved;
    /** This is the width of its widest vector register. */
    public int vectorBytes = 16;

    Procedure(Function function, Linkage linkage, CallingConvention convention) {
        this.preserved = linkage == Linkage.C ? convention.calleeSaved() : 0;
        this.function = function;
        this.linkage = linkage;
        this.label = new Label(function.name);
    }

    /** Sets aside some bytes among the locals, and gives their offset. */
    public int reserveLocal(long bytes) {
        int offset = roundUp(localBytes, bytes >= vectorBytes ? 64 : Long.BYTES);
        localBytes = Math.toIntExact(offset + bytes);
        return offset;
    }

    public int localsOffset() {
        return roundUp(outgoingBytes, alignment());
    }

    public int spillsOffset() {
        return roundUp(localsOffset() + localBytes, alignment());
    }

    /** Gives how far the prologue lowers the stack pointer, after saving registers. */
    public int frameBytes() {
        return roundUp(spillsOffset() + spillBytes, alignment());
    }

    public int incomingOffset() {
        return frameBytes() + (Long.bitCount(saved) + 1) * Long.BYTES;
    }

    /**
     * Gives the frame's alignment. Only the outermost frame knows where it lies, and no instruction here demands any.
     */
    private int alignment() {
        return linkage == Linkage.OUTERMOST ? 64 : Long.BYTES;
    }

    private static int roundUp(int bytes, int unit) {
        return Math.addExact(bytes, unit - 1) & -unit;
    }
}
