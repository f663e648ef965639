/** Lets a loop run in lanes although a path that it seldom takes cannot. */
@NullMarked
package dev.culebra.vector.rare;

import org.jspecify.annotations.NullMarked;
