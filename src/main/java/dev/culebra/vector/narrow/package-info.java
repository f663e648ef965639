/** Runs a loop over bytes or shorts in lanes that are no wider than its values need; NarrowPlan is the way in. */
@NullMarked
package dev.culebra.vector.narrow;

import org.jspecify.annotations.NullMarked;
