/** Copies the objects and rows that a loop uses into columns of primitives, and writes back what native code changed. */
@NullMarked
package dev.culebra.staging;

import org.jspecify.annotations.NullMarked;
