package dev.culebra.x86;

import static dev.culebra.x86.asm.Register.*;

import dev.culebra.ir.Target;
import dev.culebra.regalloc.Machine;
import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import org.jspecify.annotations.Nullable;

/** What each register is for. Arguments and results are passed as System V passes them. */
final class Convention {
    /** In a framed program, the address of the frame. */
    static final Register FRAME = RBP;
    /** In a framed program, the fuel that is left. */
    static final Register FUEL = R15;

    static final long CALLEE_SAVED = RBX.bit() | RBP.bit() | R12.bit() | R13.bit() | R14.bit() | R15.bit();
    static final long ALL = range(RAX, K7);

    private static final Register[][] ARGUMENTS = {
        {RDI, RSI, RDX, RCX, R8, R9}, {V0, V1, V2, V3, V4, V5, V6, V7}, {K1, K2, K3, K4}
    };

    private Convention() {}

    /** Hands out the places of a function's arguments, in order. */
    static final class Arguments {
        private final int[] used = new int[ARGUMENTS.length];
        int stackBytes;

        /** The next register of a bank; null if the argument is to be given a place by {@link #onStack}. */
        @Nullable
        Register inRegister(Bank bank) {
            Register[] registers = ARGUMENTS[bank.ordinal()];
            return used[bank.ordinal()] < registers.length ? registers[used[bank.ordinal()]++] : null;
        }

        int onStack(int bytes) {
            int offset = stackBytes;
            stackBytes += Math.max(bytes, Long.BYTES);
            return offset;
        }
    }

    static Register result(Bank bank) {
        return bank == Bank.GENERAL ? RAX : bank == Bank.VECTOR ? V0 : K1;
    }

    /** The registers that a procedure may allocate, among those {@code allowed}. */
    static Machine machine(Procedure procedure, Target target, boolean isFramed, long allowed) {
        long general = range(RAX, R15) & ~RSP.bit() & ~(isFramed ? FRAME.bit() | FUEL.bit() : 0);
        long vector = range(V0, target.vectorRegisters() > 16 ? V31 : V15);
        long[] banks = {general & allowed, vector & allowed, range(K1, K7) & allowed};
        int[] widths = {Long.BYTES, procedure.vectorBytes, Short.BYTES};
        return new Machine(banks, widths, procedure.linkage == Procedure.Linkage.SYSTEM_V ? CALLEE_SAVED : 0);
    }

    private static long range(Register first, Register last) {
        return 2 * last.bit() - first.bit();
    }
}
