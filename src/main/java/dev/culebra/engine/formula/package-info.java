/** Compiles a formula for each mix of columns, and runs it. */
@NullMarked
package dev.culebra.engine.formula;

import org.jspecify.annotations.NullMarked;
