package dev.culebra.formula;

/** Something wrong at a place in a formula's text. {@link FormulaText} turns the place into a line and a column. */
public final class Mistake extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_QUOTE = 60;

    /** The mistake is at this index of the text. */
    public final int offset;

    /** This sentence names the cause, and the remedy if there is one. */
    public final String problem;

    Mistake(int offset, String problem) {
        super(problem, null, false, false);
        this.offset = offset;
        this.problem = problem;
    }

    /** Returns a piece of the user's text in quotes, fit for a message. */
    static String quote(String text) {
        return "'" + shortened(text) + "'";
    }

    /** Returns a piece of the user's text without control characters, cut off if it is long. */
    static String shortened(String text) {
        if (text.length() <= MAX_QUOTE) return FormulaText.printable(text);
        return FormulaText.printable(text.substring(0, MAX_QUOTE)) + "...";
    }
}
