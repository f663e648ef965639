package dev.culebra.x86.mir;

import dev.culebra.x86.asm.Label;

/** Says, for each index, which of a switch's successors it leads to. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record JumpTable(Label label, int[] successors) {}
