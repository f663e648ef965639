/** Rewrites, from IR to IR, the ops for which x86-64 has no short sequence. */
@NullMarked
package dev.culebra.x86.legalize;

import org.jspecify.annotations.NullMarked;
