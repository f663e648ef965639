package dev.culebra.formula;

import dev.culebra.formula.Syntax.Application;
import dev.culebra.formula.Token.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Refuses text that fits the grammar but that people write to mean something else, because the wrong number would go
 * unnoticed. Each message gives a spelling for both meanings.
 */
final class Ambiguities {
    private static final List<String> CASE_WORDS = List.of("when", "then", "else", "end");

    private final List<Token> tokens;
    private final LanguageVersion version;
    private @Nullable Boolean hasCaseKeywords;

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
        if (kindAt(at - 1) != Kind.NUMBER) return standsFirst && isName(at - 1) && kindAt(at + 2) == Kind.NUMBER;
        // Nobody takes the remainder of a literal by 1 or less, so 105%-1 is a percentage too.
        boolean isDivisor = kindAt(at + 2) == Kind.NUMBER
                && Double.parseDouble(tokens.get(at + 2).text()) > 1;
        return standsFirst && (isDivisor || !version.refusesMoreAmbiguities());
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

    /** Refuses an {@code =} in a definition where it may start another, as in {@code a = b = 1}. */
    void checkEquals(int at) {
        if (!isName(at - 1) || (kindAt(at - 2) != Kind.DEFINE && kindAt(at - 2) != Kind.NEWLINE)) return;
        throw new Mistake(
                tokens.get(at).start(),
                "this '=' could compare or define " + tokens.get(at - 1).describe() + "; write '==' to compare");
    }

    /** Refuses a call with any number of arguments in which a comma may be part of a number. */
    static void checkCommas(Application call) {
        Token comma = call.commaInNumber();
        if (comma != null && call.hasSpacedComma()) {
            throw new Mistake(
                    comma.start(), Hints.DECIMAL_COMMA + "; between two arguments, put a space after the comma");
        }
    }

    /** Returns the mistake of an operand of {@code &}, {@code |} or {@code ~} that is a number, whose bits may be meant. */
    static Mistake noCondition(Token operator) {
        String word = operator.kind() == Kind.AMPERSAND ? "and" : operator.kind() == Kind.BAR ? "or" : "not";
        return new Mistake(
                operator.start(),
                operator.describe() + " takes conditions, such as (a > 0), and does not work on bits or text; if any"
                        + " number but zero is to count as true, write '" + word + "'");
    }

    /** Returns the mistake of a {@code ^} between two conditions, which is exclusive or in other languages. */
    static Mistake powerOfConditions(Token operator) {
        return new Mistake(operator.start(), "'^' is a power; for the exclusive or of two conditions, write '!='");
    }

    /**
     * Tells whether {@code case} is a keyword in this text. It is if one of the words that go with it stands beside an
     * operand, as no name can.
     */
    boolean hasCaseKeywords() {
        if (hasCaseKeywords == null) {
            boolean found = false;
            for (int at = 0; at < tokens.size(); at++) {
                boolean isBeside = isOperand(at - 1) || kindAt(at - 1) == Kind.CLOSE || isOperand(at + 1);
                for (String word : CASE_WORDS)
                    found |= isBeside && tokens.get(at).isWord(word);
            }
            hasCaseKeywords = found;
        }
        return hasCaseKeywords;
    }

    private boolean isOperand(int index) {
        Kind kind = kindAt(index);
        return kind == Kind.NUMBER || kind == Kind.NAME || kind == Kind.QUOTED_NAME || kind == Kind.PREFIXED_NAME;
    }

    private boolean isName(int index) {
        return tokens.get(index).isName();
    }

    private Kind kindAt(int index) {
        return index < 0 || index >= tokens.size()
                ? Kind.END
                : tokens.get(index).kind();
    }
}
