/** Decides whether a loop may run in lanes, whether that pays, and how wide. */
@NullMarked
package dev.culebra.vector.plan;

import org.jspecify.annotations.NullMarked;
