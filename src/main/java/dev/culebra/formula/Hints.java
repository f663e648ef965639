package dev.culebra.formula;

import dev.culebra.formula.Syntax.Application;
import dev.culebra.formula.Token.Kind;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The advice at the end of a mistake's message. Whoever follows a hint gets the number that they meant, so where the
 * meaning is not clear there is none.
 */
final class Hints {
    static final String DECIMAL_COMMA = "a number takes no decimal comma or thousands separator: write 1.5 or 1500";
    static final String PUT_IN_BRACKETS = "to call the function, put its arguments in brackets";
    static final String TEST_FOR_MISSING = "to test for a missing value, write isnan(x), x IS NULL or x IS NOT NULL";
    static final String MULTIPLY = "to multiply, write '*'";

    /** Behind a number, these letters are a type, a unit, an exponent or an imaginary part. */
    private static final String SUFFIXES = "dDeEfFgGhHiIjJkKlLmMsSuUBT";

    private static final Set<String> TYPES = Set.of("int", "long", "float", "double", "short", "byte", "bool");

    private static final List<String> SQL_WORDS = List.of("is", "as", "distinct", "like", "over");

    private final FormulaText source;
    private final List<Token> tokens;

    Hints(FormulaText source, List<Token> tokens) {
        this.source = source;
        this.tokens = tokens;
    }

    /**
     * Returns advice on a token that the grammar does not allow where it stands.
     *
     * @param previous the index of the last token that was taken
     * @param at the index of the token
     * @param isNested whether it is inside an expression
     */
    @Nullable
    String unexpected(int previous, int at, boolean isNested) {
        Token before = tokens.get(previous);
        Token found = tokens.get(at);
        boolean goesOnWithDigits = found.kind() == Kind.NUMBER
                ? found.text().matches("\\d{3}(\\.\\d*)?") || before.touches(found)
                : found.isName() && found.text().matches("_[0-9_]+");
        if (before.kind() == Kind.NUMBER && goesOnWithDigits) return DECIMAL_COMMA;
        if (before.text().equals("0") && before.touches(found) && found.text().matches("[xX]\\p{XDigit}+|[bBoO]\\d+")) {
            return "write the number in decimal";
        }
        if (before.kind() == Kind.DIVIDE && before.touches(found)) {
            if (found.kind() == Kind.DIVIDE) return "start a comment with '#', or write floorDiv(a, b) to round down";
            if (found.text().startsWith("*")) return "start a comment with '#'";
        }
        return switch (found.kind()) {
            case DEFINE -> before.kind() == Kind.EQUAL || before.kind() == Kind.NOT_EQUAL ? "write '==' or '!='" : null;
            case LESS, GREATER ->
                before.kind() == Kind.DEFINE && before.touches(found) ? "to compare, write '<=' or '>='" : null;
            case SEMICOLON -> isNested && endsOperand(before) ? "arguments are separated by ','" : null;
            case BAR -> "write abs(x) for |x|";
            case CLOSE -> isNested ? null : "there is no '(' for it to close";
            case NUMBER, OPEN, NAME, QUOTED_NAME, PREFIXED_NAME ->
                at == previous + 1 && endsOperand(before) ? sideBySide(previous) : null;
            default -> null;
        };
    }

    /** Returns advice on two operands with no operator between them. */
    private @Nullable String sideBySide(int first) {
        Token before = tokens.get(first);
        Token found = tokens.get(first + 1);
        if (hasWord("else") && hasWord("if") && !hasWord("case")) return "write a choice as if(c, a, b) or c ? a : b";
        String operator = found.kind() == Kind.NAME && !source.isDeclared(found.text()) ? ofOperatorWord(found) : null;
        if (operator != null) return operator;
        if (!source.isDeclared(before.text()) && Builtins.has(before)) return PUT_IN_BRACKETS;
        if (first >= 2 && tokens.get(first - 1).kind() == Kind.POWER && Builtins.has(tokens.get(first - 2))) {
            if (!source.isDeclared(tokens.get(first - 2).text())) return "put the power after the call, as in sin(x)^2";
        }
        for (String word : SQL_WORDS) if (before.isWord(word) || found.isWord(word)) return null;
        if (before.kind() == Kind.CLOSE && TYPES.contains(tokens.get(first - 1).text())) return null;
        boolean isFactor = found.kind() == Kind.OPEN || isFactor(first + 1);
        if (!before.isName()) return isFactor ? MULTIPLY : null;
        if (isFactor && isFactor(first)) return MULTIPLY;
        return found.isName() ? "a name with spaces goes in backquotes" : null;
    }

    private static @Nullable String ofOperatorWord(Token word) {
        return switch (word.text().toLowerCase(Locale.ROOT)) {
            case "mod" -> "write mod(a, b) for a remainder with the divisor's sign, or a % b for the dividend's";
            case "div" -> "write trunc(a / b) to round towards zero, or floorDiv(a, b) to round down";
            case "xor" -> "between conditions, write '!='";
            case "then", "else", "when", "end" -> "a choice is written CASE WHEN c THEN a ELSE b END, or c ? a : b";
            default -> null;
        };
    }

    /** Tells whether a token is known to be a value or to start one, as the x of 2x is and the k of 5k is not. */
    private boolean isFactor(int at) {
        Token token = tokens.get(at);
        if (token.kind() == Kind.QUOTED_NAME || token.kind() == Kind.PREFIXED_NAME) return true;
        if (token.kind() != Kind.NAME) return false;
        String name = token.text();
        if (source.isDeclared(name) || Constants.isPi(name)) return true;
        if (tokens.get(at + 1).kind() == Kind.OPEN && Builtins.has(token)) return true;
        for (int k = 0; k < at; k++)
            if (tokens.get(k).text().equals(name) && tokens.get(k + 1).kind() == Kind.DEFINE) return true;
        return source.declared == null && name.length() == 1 && !SUFFIXES.contains(name);
    }

    private boolean hasWord(String word) {
        for (Token token : tokens) if (token.isWord(word)) return true;
        return false;
    }

    private static boolean endsOperand(Token token) {
        return token.isName()
                || token.kind() == Kind.PREFIXED_NAME
                || token.kind() == Kind.NUMBER
                || token.kind() == Kind.CLOSE;
    }

    /** Returns the end of the message about a function that does not exist. Near names are other functions, mostly. */
    static String unknownFunction(Token name) {
        String bare = Prefix.strip(name).toLowerCase(Locale.ROOT);
        String same = switch (bare) {
            case "cot" -> "(1/tan(x))";
            case "sec" -> "(1/cos(x))";
            case "csc" -> "(1/sin(x))";
            case "exp2" -> "pow(2, x)";
            case "square" -> "pow(x, 2)";
            case "int", "fix" -> "trunc(x)";
            case "quotient" -> "trunc(a / b)";
            case "floor_divide" -> "floorDiv(a, b)";
            case "count" -> "sum(not isnan(x)) to count the values of x that are not missing";
            default -> null;
        };
        return same != null ? "; write " + same : Spelling.slip(bare, Builtins.names());
    }

    static Mistake wrongCount(Application call, int arity) {
        return wrongCount(call, arity + (arity == 1 ? " argument" : " arguments"), arity);
    }

    static Mistake wrongCount(Application call, String wanted, int most) {
        int count = call.arguments().size();
        String problem = call.token().describe() + " takes " + wanted + ", not " + count;
        String name = Prefix.strip(call.token());
        if (count == 2 && name.equalsIgnoreCase("log")) {
            problem += "; for a logarithm to another base, divide by that of the base, as in (ln(x) / ln(10))";
        } else if (count == 2 && Operation.named(name) == Operation.ATAN) {
            problem += "; for the angle of a point, write atan2(y, x)";
        } else if (call.commaInNumber() != null && count > most) {
            problem += "; " + DECIMAL_COMMA;
        }
        return new Mistake(call.token().start(), problem);
    }

    /** Returns a better mistake if this one lies in a name that should have been in backquotes, and else the same. */
    static Mistake inName(Mistake mistake, String text, Iterable<String> names) {
        String longest = "";
        int start = 0;
        for (String name : names) {
            if (name == null || name.length() <= longest.length()) continue;
            int from = Math.max(0, mistake.offset - name.length() + 1);
            int at = text.indexOf(
                    name, Math.min(from, text.length()), Math.min(text.length(), mistake.offset + name.length()));
            if (at < 0 || !standsAlone(text, at, at + name.length()) || Names.isPlain(name)) continue;
            longest = name;
            start = at;
        }
        if (longest.isEmpty()) return mistake;
        return new Mistake(
                start,
                "the name " + Mistake.quote(longest) + " must be in backquotes: `"
                        + Mistake.shortened(longest).replace("`", "``") + "`");
    }

    private static boolean standsAlone(String text, int start, int end) {
        boolean continuesBefore =
                start > 0 && (Character.isLetterOrDigit(text.charAt(start - 1)) || text.charAt(start - 1) == '`');
        return !continuesBefore && (end == text.length() || !Character.isLetterOrDigit(text.charAt(end)));
    }
}
