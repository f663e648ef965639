package dev.culebra.formula;

import dev.culebra.formula.Syntax.Application;
import dev.culebra.formula.Syntax.Numeral;
import dev.culebra.formula.Token.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/**
 * Refuses text that fits the grammar but that people write to mean something else, because the wrong number would go
 * unnoticed. Each message gives a spelling for both meanings.
 */
final class Ambiguities {
    static final String ONE_ROW =
            "a formula sees one row at a time, so compute that over the column first and pass it as a variable";

    private static final Set<String> AGGREGATES = Set.of("sum", "mean", "avg", "average", "median", "count");

    private final List<Token> tokens;
    private final LanguageVersion version;

    Ambiguities(List<Token> tokens, LanguageVersion version) {
        this.tokens = tokens;
        this.version = version;
    }

    /**
     * Refuses a {@code %} that may be a percentage. In a spreadsheet {@code rate% + fee} is rate/100 + fee, and the
     * grammar would make it the remainder of rate and +fee.
     *
     * @param at the index of the token
     * @param after the token that comes next, line breaks apart
     * @param hasOperand whether that token can start an operand
     */
    void checkPercent(int at, Token after, boolean hasOperand) {
        Token percent = tokens.get(at);
        Token before = tokens.get(at - 1);
        boolean isSign = after.kind() == Kind.PLUS || after.kind() == Kind.MINUS;
        boolean isSuffix = before.touches(percent) && !percent.touches(after);
        boolean isPercentage;
        if (!hasOperand) isPercentage = after.kind() != Kind.PERCENT;
        else if (!version.refusesAmbiguities()) isPercentage = isSuffix && isSign && before.kind() == Kind.NUMBER;
        else if (isSign) isPercentage = isSuffix || !isNegativeDivisor(at);
        else isPercentage = isSuffix && before.kind() == Kind.NUMBER && after.kind() != Kind.NUMBER;
        if (!isPercentage) return;
        String remainder = isSign ? ", and for a remainder put the signed divisor in brackets" : "";
        if (hasOperand && !isSign) remainder = ", and for a remainder put a space before '%'";
        throw new Mistake(
                percent.start(), "'%' is the remainder; for a percentage " + asFraction(at, after) + remainder);
    }

    /** Tells whether the sign after a {@code %} clearly belongs to a divisor, as in {@code a % -b} and {@code a%-3}. */
    private boolean isNegativeDivisor(int at) {
        Token sign = tokens.get(at + 1);
        if (sign.kind() != Kind.MINUS || !sign.touches(tokens.get(at + 2))) return false;
        if (!tokens.get(at - 1).touches(tokens.get(at))) return true;
        // With no spaces to go by, price*15%-fee and rate%-fee are how a spreadsheet is typed.
        boolean standsFirst = switch (kindAt(kindAt(at - 2) == Kind.MINUS ? at - 3 : at - 2)) {
            case PLUS, MINUS, TIMES, DIVIDE, NUMBER, NAME, QUOTED_NAME, CLOSE -> false;
            default -> true;
        };
        return standsFirst && (kindAt(at - 1) == Kind.NUMBER || (isName(at - 1) && kindAt(at + 2) == Kind.NUMBER));
    }

    /** Says how to write a percentage. It needs brackets where a neighbour would bind first, as in {@code x / 5%}. */
    private String asFraction(int at, Token after) {
        Token before = tokens.get(at - 1);
        if (before.kind() != Kind.NUMBER && before.kind() != Kind.NAME) {
            return "divide by 100 in brackets, as in (x/100)";
        }
        int start = at - 2;
        while (kindAt(start) == Kind.MINUS || kindAt(start) == Kind.PLUS || kindAt(start) == Kind.NEWLINE) start--;
        boolean needsBrackets = switch (kindAt(start)) {
            case DIVIDE, PERCENT, POWER -> true;
            default -> after.kind() == Kind.POWER;
        };
        String fraction = Mistake.shortened(before.text()) + "/100";
        return "write " + (needsBrackets ? "(" + fraction + ")" : fraction);
    }

    /**
     * Refuses {@code --} where it may start a comment, as in SQL. The grammar would make {@code a -- b} a sum. What is
     * left is the {@code --x} of spreadsheets, and the {@code x--3} that programs write.
     *
     * @param at the index of a minus sign
     * @param isInfix whether that sign subtracts
     */
    void checkMinus(int at, boolean isInfix) {
        Token first = tokens.get(at);
        Token second = tokens.get(at + 1);
        if (!version.refusesAmbiguities() || second.kind() != Kind.MINUS || !first.touches(second)) return;
        Token after = tokens.get(at + 2);
        boolean isNegation = second.touches(after) && after.kind() != Kind.NEWLINE;
        if (isInfix) {
            isNegation &= tokens.get(at - 1).touches(first)
                    && kindAt(at - 1) != Kind.NEWLINE
                    && (after.kind() == Kind.NUMBER || after.kind() == Kind.OPEN);
        }
        if (isNegation) return;
        throw new Mistake(
                first.start(), "'--' could be a comment or two minus signs; start a comment with '#', or write '- -'");
    }

    /** Refuses a {@code min} or {@code max} that may be meant to run over the rows, or to have a comma in a number. */
    static void checkArguments(Operation operation, Application call) {
        if (operation != Operation.MIN && operation != Operation.MAX) return;
        if (call.arguments().size() == 1 && !(call.arguments().get(0) instanceof Numeral)) {
            throw new Mistake(
                    call.token().start(),
                    call.token().describe() + " of one argument would be that argument, not the "
                            + (operation == Operation.MIN ? "least" : "greatest") + " of its column; " + ONE_ROW);
        }
        Token comma = call.commaInNumber();
        if (comma != null && call.hasSpacedComma()) {
            throw new Mistake(
                    comma.start(),
                    FormulaParser.DECIMAL_COMMA + "; between two arguments, put a space after the comma");
        }
    }

    /** Tells whether other languages have a function of this name that runs over a whole column. */
    static boolean isAggregate(String name) {
        return AGGREGATES.contains(name.toLowerCase(Locale.ROOT));
    }

    private boolean isName(int index) {
        return tokens.get(index).isName();
    }

    private Kind kindAt(int index) {
        return index < 0 ? Kind.END : tokens.get(index).kind();
    }
}
