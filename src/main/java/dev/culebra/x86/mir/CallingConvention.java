package dev.culebra.x86.mir;

import dev.culebra.x86.asm.Register;
import dev.culebra.x86.asm.Register.Bank;
import org.jspecify.annotations.Nullable;

/** Says how C code on one operating system passes arguments and results. Calls within a program follow it too. */
public interface CallingConvention {
    /** Hands out the places of one call's arguments, in order. */
    interface Arguments {
        /** Gives the register for the next argument, or null if it is to be given a place by {@link #onStack}. */
        @Nullable
        Register inRegister(Bank bank);

        /** Gives the next argument's offset from the caller's stack pointer. */
        int onStack(int bytes);

        /** Gives the stack that the call needs so far, including any shadow space for the arguments in registers. */
        int stackBytes();
    }

    Arguments arguments();

    Register result(Bank bank);

    /** Gives the set of registers that a callee must leave as it found them. */
    long calleeSaved();
}
