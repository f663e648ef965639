/** Lays out allocated procedures and assembles them, with the stubs that enter and leave native code. */
@NullMarked
package dev.culebra.x86.emit;

import org.jspecify.annotations.NullMarked;
