/** Runs a loop's iterations side by side in vector lanes, where that keeps Java's results. */
@NullMarked
package dev.culebra.vector;

import org.jspecify.annotations.NullMarked;
