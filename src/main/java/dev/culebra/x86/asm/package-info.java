/** Turns x86-64 instructions into bytes and into Intel syntax. */
@NullMarked
package dev.culebra.x86.asm;

import org.jspecify.annotations.NullMarked;
