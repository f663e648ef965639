/** Gives registers and stack slots to code in SSA form. It sees operand constraints, and never an opcode. */
@NullMarked
package dev.culebra.regalloc;

import org.jspecify.annotations.NullMarked;
