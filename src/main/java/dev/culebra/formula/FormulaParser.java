package dev.culebra.formula;

import dev.culebra.formula.Syntax.Application;
import dev.culebra.formula.Syntax.Apply;
import dev.culebra.formula.Syntax.Chain;
import dev.culebra.formula.Syntax.Definition;
import dev.culebra.formula.Syntax.Expression;
import dev.culebra.formula.Syntax.Link;
import dev.culebra.formula.Syntax.Name;
import dev.culebra.formula.Syntax.Numeral;
import dev.culebra.formula.Token.Kind;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Builds the syntax tree by precedence climbing.
 *
 * <pre>
 * formula    = ["="] {definition (";" | line break)} expression [";"]
 * definition = name ["(" [name {"," name}] ")"] "=" expression
 * expression = operand {infix expression} ["?" expression ":" expression]
 * operand    = number | name | name "(" [expression {"," expression}] ")" | "(" expression ")" | prefix expression
 * </pre>
 *
 * A line break ends a definition only where it could end: not inside brackets, after an operator, or before one that
 * cannot start the next statement.
 */
final class FormulaParser {
    // These levels say how tightly operators bind, from the loosest up.
    private static final int NONE = 0;
    private static final int CHOICE = 1;
    private static final int DISJUNCTION = 2;
    private static final int CONJUNCTION = 3;
    private static final int COMPARISON = 4;
    private static final int SUM = 5;
    private static final int PRODUCT = 6;
    private static final int POWER = 7;

    static final String DECIMAL_COMMA = "a number takes no decimal comma or thousands separator: write 1.5 or 1500";
    static final String PUT_IN_BRACKETS = "to call the function, put its arguments in brackets";

    /** A longer literal is read as a double, because reading it exactly takes quadratic time. */
    private static final int MAX_EXACT_LITERAL = 100;

    private final List<Token> tokens;
    private final Ambiguities ambiguities;
    private int next;
    private int depth;
    /** This is set where a line break may end a definition. */
    private boolean linesMatter;

    private FormulaParser(FormulaText source) {
        tokens = Lexer.tokens(source.text);
        ambiguities = new Ambiguities(tokens, source.version);
    }

    static Syntax parse(FormulaText source) {
        return new FormulaParser(source).formula();
    }

    // Statements

    private Syntax formula() {
        accept(Kind.DEFINE);
        List<Definition> definitions = new ArrayList<>();
        for (skipSeparators(); startsDefinition(); skipSeparators()) definitions.add(definition());
        if (peek().kind() == Kind.END) {
            if (definitions.isEmpty()) throw new Mistake(peek().start(), "the formula is empty");
            Token last = definitions.getLast().name();
            throw new Mistake(
                    peek().start(),
                    "the formula defines " + last.describe() + " but has no result; end it with an expression, or"
                            + " write '==' to compare");
        }
        Token first = peek();
        Expression result = expression(CHOICE);
        boolean isSeparated = skipSeparators();
        if (peek().kind() == Kind.END) return new Syntax(definitions, result);
        if (!isSeparated) throw unexpected("an operator");
        boolean isSigned = first.kind() == Kind.PLUS || first.kind() == Kind.MINUS;
        throw new Mistake(
                peek().start(),
                "unexpected " + peek().describe() + " after the result; "
                        + (isSigned && !definitions.isEmpty()
                                ? "to continue a definition, put " + first.describe() + " at the end of its line"
                                : "only definitions, such as 'd = 2*x', may come before the last expression"));
    }

    private boolean skipSeparators() {
        int from = next;
        while (kindAt(next) == Kind.SEMICOLON || kindAt(next) == Kind.NEWLINE) next++;
        return next > from;
    }

    private boolean startsDefinition() {
        if (!tokens.get(next).isName()) return false;
        int at = next + 1;
        if (kindAt(at) == Kind.OPEN) {
            do at++;
            while (tokens.get(at).isName() || kindAt(at) == Kind.COMMA || kindAt(at) == Kind.NEWLINE);
            if (kindAt(at++) != Kind.CLOSE) return false;
        }
        return kindAt(at) == Kind.DEFINE;
    }

    private Definition definition() {
        Token name = take();
        List<Token> parameters = new ArrayList<>();
        boolean isFunction = accept(Kind.OPEN);
        if (isFunction && !accept(Kind.CLOSE)) {
            do {
                if (!peek().isName()) throw unexpected("a parameter's name");
                parameters.add(take());
            } while (accept(Kind.COMMA));
            expect(Kind.CLOSE, "',' or ')'");
        }
        expect(Kind.DEFINE, "'='");
        linesMatter = true;
        Expression body = expression(CHOICE);
        linesMatter = false;
        if (!skipSeparators() && peek().kind() != Kind.END) throw unexpected("an operator");
        return new Definition(name, isFunction, parameters, body);
    }

    // Expressions

    /** Takes every operator that binds at least as tightly as {@code least}. */
    private Expression expression(int least) {
        if (depth++ > FormulaLimits.NESTING) {
            throw new Mistake(
                    peek().start(), "the formula nests deeper than the limit of " + FormulaLimits.NESTING + " levels");
        }
        Expression left = operand();
        for (int level = infixLevel(); level >= least; level = infixLevel()) {
            if (level == CHOICE) left = choice(left);
            else if (level == POWER) left = new Apply(take(), Operation.POW, List.of(left, expression(POWER)));
            else left = chain(left, level);
        }
        depth--;
        return left;
    }

    private Expression choice(Expression condition) {
        Token question = take();
        Expression whenTrue = enclosed();
        expect(Kind.COLON, "the ':' that goes with '?'");
        return new Apply(question, Operation.IF, List.of(condition, whenTrue, expression(CHOICE)));
    }

    private Expression chain(Expression first, int level) {
        List<Link> links = new ArrayList<>();
        do {
            if (level == COMPARISON && !links.isEmpty()) {
                throw new Mistake(
                        peek().start(), "comparisons cannot be chained; join them with 'and': a < b and b < c");
            }
            Token operator = take();
            if (operator.kind() == Kind.PERCENT) ambiguities.checkPercent(next - 1, peek(), startsOperand());
            if (operator.kind() == Kind.MINUS) ambiguities.checkMinus(next - 1, true);
            links.add(new Link(operator, infix(operator.kind()), expression(level + 1)));
        } while (infixLevel() == level);
        return new Chain(first, links);
    }

    private Expression operand() {
        Token token = peek();
        if (!startsOperand()) throw unexpected("a number, a name or '('");
        take();
        return switch (token.kind()) {
            case NUMBER -> literal(token);
            case OPEN -> {
                Expression inner = enclosed();
                close(token, "an operator or ')'");
                yield inner;
            }
            case PLUS -> expression(POWER);
            case MINUS -> {
                ambiguities.checkMinus(next - 1, false);
                yield new Apply(token, Operation.NEGATE, List.of(expression(POWER)));
            }
            case BANG -> new Apply(token, Operation.NOT, List.of(expression(POWER)));
            case NOT ->
                kindAt(next) == Kind.OPEN && token.touches(tokens.get(next))
                        ? call(token)
                        : new Apply(token, Operation.NOT, List.of(expression(COMPARISON)));
            default -> kindAt(next) == Kind.OPEN ? call(token) : new Name(token);
        };
    }

    private boolean startsOperand() {
        return switch (peek().kind()) {
            case NUMBER, NAME, QUOTED_NAME, OPEN, PLUS, MINUS, BANG, NOT -> true;
            // A spreadsheet writes these as calls: AND(a, b).
            case AND, OR -> Character.isLetter(peek().text().charAt(0)) && kindAt(ahead() + 1) == Kind.OPEN;
            default -> false;
        };
    }

    private Expression literal(Token token) {
        double value = Double.parseDouble(token.text());
        if (Double.isInfinite(value)) throw new Mistake(token.start(), token.describe() + " is too large for a double");
        return new Numeral(token, value, roundingError(token.text(), value));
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

    private Expression call(Token name) {
        Token open = take();
        List<Expression> arguments = new ArrayList<>();
        Token commaInNumber = null;
        boolean hasSpacedComma = false;
        if (!accept(Kind.CLOSE)) {
            for (arguments.add(enclosed()); peek().kind() == Kind.COMMA; arguments.add(enclosed())) {
                if (commaInNumber == null && isCommaInNumber()) commaInNumber = peek();
                if (isCommaInNumber() && hasLeadingZero(tokens.get(next + 1))) throw unexpected("an argument");
                hasSpacedComma |= !take().touches(peek());
            }
            close(open, "an operator, ',' or ')'");
        }
        return new Application(name, arguments, commaInNumber, hasSpacedComma);
    }

    /** Parses an expression that a later token must close, so that line breaks in it mean nothing. */
    private Expression enclosed() {
        boolean outer = linesMatter;
        linesMatter = false;
        Expression inner = expression(CHOICE);
        linesMatter = outer;
        return inner;
    }

    /** Returns how tightly the next token binds as an operator, or {@code NONE} if it is not one. */
    private int infixLevel() {
        Kind kind = peek().kind();
        return switch (kind) {
            case QUESTION -> CHOICE;
            case OR -> endsDefinition() ? NONE : DISJUNCTION;
            case AND -> endsDefinition() ? NONE : CONJUNCTION;
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL -> COMPARISON;
            case PLUS, MINUS -> endsDefinition() ? NONE : SUM;
            case TIMES, DIVIDE, PERCENT -> PRODUCT;
            case POWER -> POWER;
            default -> NONE;
        };
    }

    private boolean endsDefinition() {
        return linesMatter && kindAt(next) == Kind.NEWLINE && startsOperand();
    }

    private static Operation infix(Kind kind) {
        return switch (kind) {
            case OR -> Operation.OR;
            case AND -> Operation.AND;
            case EQUAL -> Operation.EQUAL;
            case NOT_EQUAL -> Operation.NOT_EQUAL;
            case LESS -> Operation.LESS;
            case LESS_OR_EQUAL -> Operation.LESS_OR_EQUAL;
            case GREATER -> Operation.GREATER;
            case GREATER_OR_EQUAL -> Operation.GREATER_OR_EQUAL;
            case PLUS -> Operation.ADD;
            case MINUS -> Operation.SUBTRACT;
            case TIMES -> Operation.MULTIPLY;
            case DIVIDE -> Operation.DIVIDE;
            case PERCENT -> Operation.REMAINDER;
            default -> throw new IllegalArgumentException(kind + " is not an infix operator");
        };
    }

    // Tokens

    /** Returns the index of the next token that is not a line break. */
    private int ahead() {
        return kindAt(next) == Kind.NEWLINE ? next + 1 : next;
    }

    private Kind kindAt(int index) {
        return tokens.get(index).kind();
    }

    private Token peek() {
        return tokens.get(ahead());
    }

    private Token take() {
        next = ahead() + 1;
        return tokens.get(next - 1);
    }

    private boolean accept(Kind kind) {
        boolean found = peek().kind() == kind;
        if (found) take();
        return found;
    }

    private void expect(Kind kind, String expected) {
        if (!accept(kind)) throw unexpected(expected);
    }

    private void close(Token open, String expected) {
        if (peek().kind() == Kind.END) throw new Mistake(open.start(), "this '(' is never closed");
        expect(Kind.CLOSE, expected);
    }

    // Mistakes

    private boolean isCommaInNumber() {
        if (next == 0 || kindAt(next) != Kind.COMMA) return false;
        Token before = tokens.get(next - 1);
        Token comma = tokens.get(next);
        Token after = tokens.get(next + 1);
        return before.kind() == Kind.NUMBER
                && after.kind() == Kind.NUMBER
                && before.touches(comma)
                && comma.touches(after);
    }

    /** A leading zero shows that the comma in {@code 1,000} or {@code 0,05} does not separate two arguments. */
    private static boolean hasLeadingZero(Token number) {
        String digits = number.text();
        return digits.length() > 1 && digits.charAt(0) == '0' && Character.isDigit(digits.charAt(1));
    }

    private Mistake unexpected(String expected) {
        Token found = peek();
        if (isCommaInNumber()) return new Mistake(found.start(), DECIMAL_COMMA);
        String advice = advice(found);
        return new Mistake(
                found.start(),
                "expected " + expected + " but found " + found.describe() + (advice == null ? "" : "; " + advice));
    }

    private @Nullable String advice(Token found) {
        Token before = tokens.get(Math.max(0, next - 1));
        boolean goesOnWithDigits =
                found.kind() == Kind.NUMBER || (found.isName() && found.text().matches("_[0-9_]+"));
        if (before.kind() == Kind.NUMBER && goesOnWithDigits) return DECIMAL_COMMA;
        if (before.text().equals("0") && before.touches(found) && found.text().matches("[xX]\\p{XDigit}+|[bBoO]\\d+")) {
            return "write the number in decimal";
        }
        if (before.kind() == Kind.DIVIDE && before.touches(found)) {
            if (found.kind() == Kind.DIVIDE) return "start a comment with '#', or write floorDiv(a, b) to round down";
            if (found.text().startsWith("*")) return "start a comment with '#'";
        }
        boolean isArgument = before.kind() == Kind.NAME && (found.isName() || found.kind() == Kind.NUMBER);
        if (isArgument && Operation.named(before.text()) != null) return PUT_IN_BRACKETS;
        return switch (found.kind()) {
            case DEFINE -> "to compare, write '==', '<=' or '>='";
            case SEMICOLON -> depth > 0 && !isOperator(before) ? "arguments are separated by ','" : null;
            case CLOSE -> depth == 0 ? "there is no '(' for it to close" : null;
            case NUMBER, OPEN -> "to multiply, write '*'";
            case NAME, QUOTED_NAME ->
                before.isName()
                        ? "to multiply, write '*'; a name with spaces goes in backquotes"
                        : "to multiply, write '*'";
            default -> null;
        };
    }

    private static boolean isOperator(Token token) {
        return !token.isName() && token.kind() != Kind.NUMBER && token.kind() != Kind.CLOSE;
    }
}
