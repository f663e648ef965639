/** The operations of a range as plain Java, which the engine calls and the translator inlines. */
@NullMarked
package dev.culebra.range;

import org.jspecify.annotations.NullMarked;
