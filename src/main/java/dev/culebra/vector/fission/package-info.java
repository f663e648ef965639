/** Splits a loop that cannot be vectorised whole into two, of which one can. */
@NullMarked
package dev.culebra.vector.fission;

import org.jspecify.annotations.NullMarked;
