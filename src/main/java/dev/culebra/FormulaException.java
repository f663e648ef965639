package dev.culebra;

import dev.culebra.formula.FormulaText;
import dev.culebra.formula.Mistake;

/**
 * A mistake in a formula's text, or in the values given for its variables. The message shows the place:
 *
 * <pre>
 * line 1, column 5: unknown variable 'prise'; did you mean 'price'?
 *   2 * prise
 *       ^
 * </pre>
 */
public final class FormulaException extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    /** Lines are counted from 1. */
    private final int line;

    /** Columns are counted from 1. */
    private final int column;

    FormulaException(FormulaText source, Mistake mistake) {
        this(
                source.line(mistake.offset),
                source.column(mistake.offset),
                mistake.problem,
                source.excerpt(mistake.offset));
    }

    private FormulaException(int line, int column, String problem, String excerpt) {
        super("line " + line + ", column " + column + ": " + problem + "\n" + excerpt);
        this.line = line;
        this.column = column;
    }

    /** {@return the line of the mistake, from 1} For a bad column of values, it is where the text first names it. */
    public int line() {
        return line;
    }

    /** {@return the place of the mistake in its line, from 1, in code points} */
    public int column() {
        return column;
    }
}
