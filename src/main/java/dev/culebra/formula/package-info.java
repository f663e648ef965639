/**
 * Formulas from text: {@link dev.culebra.formula.Lexer} gives tokens, {@link dev.culebra.formula.Parser} a syntax tree,
 * and {@link dev.culebra.formula.Expander} a {@link dev.culebra.formula.Tape} of operations, which is lowered to IR or
 * evaluated in Java.
 */
@NullMarked
package dev.culebra.formula;

import org.jspecify.annotations.NullMarked;
