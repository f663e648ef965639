package dev.culebra.x86.mir;

import static dev.culebra.x86.asm.Register.K1;
import static dev.culebra.x86.asm.Register.K2;
import static dev.culebra.x86.asm.Register.K3;
import static dev.culebra.x86.asm.Register.K4;
import static dev.culebra.x86.asm.Register.R12;
import static dev.culebra.x86.asm.Register.R13;
import static dev.culebra.x86.asm.Register.R14;
import static dev.culebra.x86.asm.Register.R15;
import static dev.culebra.x86.asm.Register.R8;
import static dev.culebra.x86.asm.Register.R9;
import static dev.culebra.x86.asm.Register.RAX;
import static dev.culebra.x86.asm.Register.RBP;
import static dev.culebra.x86.asm.Register.RBX;
import static dev.culebra.x86.asm.Register.RCX;
import static dev.culebra.x86.asm.Register.RDI;
import static dev.culebra.x86.asm.Register.RDX;
import static dev.culebra.x86.asm.Register.RSI;
import static dev.culebra.x86.asm.Register.V0;
import static dev.culebra.x86.asm.Register.V1;
import static dev.culebra.x86.asm.Register.V2;
import static dev.culebra.x86.asm.Register.V3;
import static dev.culebra.x86.asm.Register.V4;
import static dev.culebra.x86.asm.Register.V5;
import static dev.culebra.x86.asm.Register.V6;
import static dev.culebra.x86.asm.Register.V7;

import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import org.jspecify.annotations.Nullable;

/** The calling convention of Linux and macOS, extended to pass masks in mask registers. */
public final class SystemV implements CallingConvention {
    /** This holds the registers for arguments, by bank. */
    private static final Register[][] ARGUMENTS = {
        {RDI, RSI, RDX, RCX, R8, R9}, {V0, V1, V2, V3, V4, V5, V6, V7}, {K1, K2, K3, K4}
    };

    private static final class ByBank implements Arguments {
        private final int[] used = new int[ARGUMENTS.length];
        private int stackBytes;

        @Override
        public @Nullable Register inRegister(Bank bank) {
            Register[] registers = ARGUMENTS[bank.ordinal()];
            return used[bank.ordinal()] < registers.length ? registers[used[bank.ordinal()]++] : null;
        }

        @Override
        public int onStack(int bytes) {
            int offset = stackBytes;
            stackBytes += Math.max(bytes, Long.BYTES);
            return offset;
        }

        @Override
        public int stackBytes() {
            return stackBytes;
        }
    }

    @Override
    public Arguments arguments() {
        return new ByBank();
    }

    @Override
    public Register result(Bank bank) {
        return bank == Bank.GENERAL ? RAX : bank == Bank.VECTOR ? V0 : K1;
    }

    @Override
    public long calleeSaved() {
        return RBX.bit() | RBP.bit() | R12.bit() | R13.bit() | R14.bit() | R15.bit();
    }
}
