package dev.culebra.x86.mir;

import static dev.culebra.x86.asm.Register.*;

import dev.culebra.ir.Target;
import dev.culebra.regalloc.RegisterFile;
import dev.culebra.x86.asm.Register;

/** Says which registers are reserved, and which the allocator may use. */
public final class RegisterRoles {
    /** In a framed program, this register holds the address of the frame. */
    public static final Register FRAME = RBP;
    /** In a framed program, this register holds the fuel that is left. */
    public static final Register FUEL = R15;

    public static final long ALL = range(RAX, K7);

    private RegisterRoles() {}

    /** Gives the registers that a procedure may allocate, among those {@code allowed}. */
    public static RegisterFile available(Procedure procedure, Target target, boolean isFramed, long allowed) {
        long general = range(RAX, R15) & ~RSP.bit() & ~(isFramed ? FRAME.bit() | FUEL.bit() : 0);
        long vector = range(V0, target.vectorRegisters() > 16 ? V31 : V15);
        long[] banks = {general & allowed, vector & allowed, range(K1, K7) & allowed};
        int[] widths = {Long.BYTES, procedure.vectorBytes, Long.BYTES};
        return new RegisterFile(banks, widths, procedure.preserved);
    }

    private static long range(Register first, Register last) {
        return 2 * last.bit() - first.bit();
    }
}
