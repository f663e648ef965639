package dev.culebra.x86.asm;

/** What an instruction is applied to. An operand has no width of its own: the instruction's row gives it one. */
public sealed interface Operand permits Register, Memory, Immediate, Condition {}
