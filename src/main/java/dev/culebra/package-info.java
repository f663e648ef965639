/**
 * Compiles Java lambdas and formulas to SIMD machine code. Start at {@link dev.culebra.Jit} or {@code Formula}.
 */
@NullMarked
package dev.culebra;

import org.jspecify.annotations.NullMarked;
