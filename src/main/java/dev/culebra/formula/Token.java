package dev.culebra.formula;

/**
 * A word of a formula, from {@code start} up to {@code end} in its text.
 *
 * @param text as written, but a quoted name without its quotes, and a number with an ASCII sign in its exponent
 */
record Token(Kind kind, String text, int start, int end) {
    enum Kind {
        NUMBER,
        NAME,
        /** A name in backquotes is never a keyword or a constant. */
        QUOTED_NAME,
        /** This is a library's function or constant, such as {@code np.pi}. */
        PREFIXED_NAME,
        PLUS,
        MINUS,
        TIMES,
        DIVIDE,
        PERCENT,
        POWER,
        EQUAL,
        NOT_EQUAL,
        LESS,
        LESS_OR_EQUAL,
        GREATER,
        GREATER_OR_EQUAL,
        AND,
        OR,
        NOT,
        BANG,
        // Other languages also use these three on bits, so here they take only conditions.
        AMPERSAND,
        BAR,
        TILDE,
        QUESTION,
        COLON,
        OPEN,
        CLOSE,
        COMMA,
        DEFINE,
        SEMICOLON,
        /** One token stands for any number of line breaks in a row. */
        NEWLINE,
        END
    }

    boolean isName() {
        return kind == Kind.NAME || kind == Kind.QUOTED_NAME;
    }

    boolean takesOnlyConditions() {
        return kind == Kind.AMPERSAND || kind == Kind.BAR || kind == Kind.TILDE;
    }

    /** Tells whether this is a word in any letter case, and not in backquotes. */
    boolean isWord(String word) {
        return kind == Kind.NAME && text.equalsIgnoreCase(word);
    }

    /** Tells whether {@code next} follows with nothing between. */
    boolean touches(Token next) {
        return end == next.start;
    }

    /** Returns the words by which a message names this token. */
    String describe() {
        return switch (kind) {
            case END -> "the end of the formula";
            case NEWLINE -> "the end of the line";
            default -> Mistake.quote(text);
        };
    }
}
