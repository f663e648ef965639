package dev.culebra.x86.mir;

import static dev.culebra.x86.asm.Register.*;

import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import org.jspecify.annotations.Nullable;

/** The calling convention of Windows, for the scalars that Java passes. Only the ways in from Java follow it. */
public final class MicrosoftX64 implements CallingConvention {
    private static final Register[] INTEGERS = {RCX, RDX, R8, R9};
    private static final Register[] FLOATS = {V0, V1, V2, V3};

    /** An argument's position alone gives its place, and the first four have room on the stack as well. */
    private static final class ByPosition implements Arguments {
        private int position;

        @Override
        public @Nullable Register inRegister(Bank bank) {
            return position < INTEGERS.length ? (bank == Bank.GENERAL ? INTEGERS : FLOATS)[position++] : null;
        }

        @Override
        public int onStack(int bytes) {
            return position++ * Long.BYTES;
        }

        @Override
        public int stackBytes() {
            return Math.max(position, INTEGERS.length) * Long.BYTES;
        }
    }

    @Override
    public Arguments arguments() {
        return new ByPosition();
    }

    @Override
    public Register result(Bank bank) {
        return bank == Bank.GENERAL ? RAX : V0;
    }

    /** Of a vector register, only the low 16 bytes must be kept. */
    @Override
    public long calleeSaved() {
        long vectors = V16.bit() - V6.bit();
        return RBX.bit() | RBP.bit() | RSI.bit() | RDI.bit() | R12.bit() | R13.bit() | R14.bit() | R15.bit() | vectors;
    }
}
