/** Translates the instructions on objects, fields and arrays. */
@NullMarked
package dev.culebra.translate.heap;

import org.jspecify.annotations.NullMarked;
