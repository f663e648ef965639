/** The operations of a range, on one thread or several. */
@NullMarked
package dev.culebra.engine.range;

import org.jspecify.annotations.NullMarked;
