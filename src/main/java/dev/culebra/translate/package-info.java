/** Translates Java bytecode to IR, by walking it until a walk has nothing more to learn. */
@NullMarked
package dev.culebra.translate;

import org.jspecify.annotations.NullMarked;
