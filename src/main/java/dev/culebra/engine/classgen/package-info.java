/** Writes and defines the hidden classes that hot calls go through. */
@NullMarked
package dev.culebra.engine.classgen;

import org.jspecify.annotations.NullMarked;
