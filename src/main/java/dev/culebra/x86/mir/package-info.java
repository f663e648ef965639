/** The machine IR: instructions over virtual registers, their procedures, and the calling convention. */
@NullMarked
package dev.culebra.x86.mir;

import org.jspecify.annotations.NullMarked;
