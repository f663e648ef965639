package dev.culebra.x86.asm;

/** A number inside an instruction. */
public record Immediate(long value) implements Operand {}
