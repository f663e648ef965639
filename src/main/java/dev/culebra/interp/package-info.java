/** The reference interpreter: runs any IR, scalar or vector, and throws where native code would go wrong. */
@NullMarked
package dev.culebra.interp;

import org.jspecify.annotations.NullMarked;
