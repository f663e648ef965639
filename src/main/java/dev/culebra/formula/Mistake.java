package dev.culebra.formula;

/** Something wrong at a place in a formula's text. {@link Source} turns the place into a line and a column. */
public final class Mistake extends RuntimeException {
    private static final long serialVersionUID = 1;
    private static final int MAX_QUOTE = 60;

    /** An index into the text. */
    public final int offset;

    /** One sentence, with the remedy if there is one. */
    public final String problem;

    Mistake(int offset, String problem) {
        super(problem, null, false, false);
        this.offset = offset;
        this.problem = problem;
    }

    /** A piece of the user's text, fit for a message. */
    static String quote(String text) {
        if (text.length() <= MAX_QUOTE) return "'" + Source.printable(text) + "'";
        return "'" + Source.printable(text.substring(0, MAX_QUOTE)) + "...'";
    }
}
