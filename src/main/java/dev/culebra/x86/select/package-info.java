/** Chooses the machine instructions for a legal function, and orders them. */
@NullMarked
package dev.culebra.x86.select;

import org.jspecify.annotations.NullMarked;
