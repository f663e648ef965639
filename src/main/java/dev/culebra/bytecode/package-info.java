/** Translates Java bytecode to IR, and says what Java must read and check before each call. */
@NullMarked
package dev.culebra.bytecode;

import org.jspecify.annotations.NullMarked;
