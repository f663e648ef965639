/** Wrapped functions, {@code Jit.run} and {@code Jit.compile}. */
@NullMarked
package dev.culebra.engine.wrap;

import org.jspecify.annotations.NullMarked;
