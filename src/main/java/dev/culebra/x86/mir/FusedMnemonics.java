package dev.culebra.x86.mir;

import dev.culebra.x86.asm.Mnemonic;

/** The three forms of a fused multiply-add. The first two overwrite a factor, and the third the addend. */
public record FusedMnemonics(Mnemonic order132, Mnemonic order213, Mnemonic order231) {}
