/**
 * Formulas from text: {@link dev.culebra.formula.Lexer} gives tokens, {@link dev.culebra.formula.FormulaParser} a
 * syntax tree, and {@link dev.culebra.formula.Expander} a {@link dev.culebra.formula.Query}, which has a
 * {@link dev.culebra.formula.Tape} of operations for each aggregate and one for the result. Once the types of the
 * columns are known, {@link dev.culebra.formula.WholeNumbers} adds the steps that keep whole numbers exact. A tape then
 * goes to the {@link dev.culebra.formula.StencilWriter}, is lowered to IR, or is evaluated in Java.
 */
@NullMarked
package dev.culebra.formula;

import org.jspecify.annotations.NullMarked;
