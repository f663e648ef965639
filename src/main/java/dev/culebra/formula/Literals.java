package dev.culebra.formula;

import dev.culebra.formula.Syntax.Numeral;
import java.math.BigDecimal;

/** Reads the value of a number's token. */
final class Literals {
    /** A longer literal is read as a double, because reading it exactly takes quadratic time. */
    private static final int MAX_EXACT_LITERAL = 100;

    /** A double holds any number of this many digits, and ten to that power. */
    private static final int EXACT_DIGITS = 15;

    private Literals() {}

    static Numeral read(Token token) {
        double value = valueOf(token.text());
        if (Double.isInfinite(value)) throw new Mistake(token.start(), token.describe() + " is too large for a double");
        return new Numeral(token, value, roundingError(token.text(), value));
    }

    /** A short decimal is the quotient of two exact doubles, which takes a fraction of the general method's time. */
    private static double valueOf(String literal) {
        if (literal.length() > EXACT_DIGITS) return Double.parseDouble(literal);
        long digits = 0;
        long scale = 0;
        for (int at = 0; at < literal.length(); at++) {
            char c = literal.charAt(at);
            if (c > '9') return Double.parseDouble(literal);
            scale = c == '.' ? 1 : scale * 10;
            if (c != '.') digits = digits * 10 + (c - '0');
        }
        return (double) digits / (double) Math.max(1, scale);
    }

    /**
     * Returns what the double lacks of a literal that is a whole number up to 2^63, and NaN for any other literal. The
     * limit is one past the greatest long so that the least long can be written with a minus sign.
     */
    private static double roundingError(String literal, double value) {
        if (value < ExactPairs.SMALL) return ExactPairs.isSmallWhole(value) ? 0 : Double.NaN;
        if (value > ExactPairs.LONG_LIMIT || literal.length() > MAX_EXACT_LITERAL) return Double.NaN;
        double error = new BigDecimal(literal).subtract(new BigDecimal(value)).doubleValue();
        return error == Math.rint(error) && (value < ExactPairs.LONG_LIMIT || error <= 0) ? error : Double.NaN;
    }
}
