package dev.culebra.x86;

/** An operand before registers are allocated. A {@link Node} stands for its result. */
sealed interface Source permits Virtual, Address, Literal, Node {}
