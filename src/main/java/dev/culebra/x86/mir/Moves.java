package dev.culebra.x86.mir;

import dev.culebra.x86.asm.Mnemonic;
import dev.culebra.x86.asm.Register.Bank;

/** Chooses the instruction for a plain move, which both selection and spilling need. */
public final class Moves {
    private Moves() {}

    /** Gives the instruction that moves so many bytes of a register to or from memory. */
    public static Mnemonic of(Bank bank, int bytes) {
        if (bank == Bank.GENERAL) return Mnemonic.MOV;
        if (bank == Bank.MASK) return bytes == Long.BYTES ? Mnemonic.KMOVQ : Mnemonic.KMOVW;
        return bytes == 4 ? Mnemonic.VMOVSS : bytes == 8 ? Mnemonic.VMOVSD : Mnemonic.VMOVUPS;
    }
}
