/**
 * Formulas from text: {@link dev.culebra.formula.Lexer} gives tokens, {@link dev.culebra.formula.FormulaParser} a
 * syntax tree, and {@link dev.culebra.formula.Expander} a {@link dev.culebra.formula.Tape} of operations. Once the
 * types of the columns are known, {@link dev.culebra.formula.WholeNumbers} adds the steps that keep whole numbers
 * exact, and the tape is lowered to IR or evaluated in Java.
 */
@NullMarked
package dev.culebra.formula;

import org.jspecify.annotations.NullMarked;
