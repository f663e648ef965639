package dev.culebra.x86.mir;

/** An operand before registers are allocated. A {@link Node} stands for its result. */
public sealed interface NodeInput permits VirtualRegister, Address, Literal, Node {}
