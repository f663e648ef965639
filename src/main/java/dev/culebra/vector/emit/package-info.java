/** Emits the vector loops that a plan describes. */
@NullMarked
package dev.culebra.vector.emit;

import org.jspecify.annotations.NullMarked;
