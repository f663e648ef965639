package dev.culebra.formula;

import dev.culebra.formula.Syntax.Application;
import dev.culebra.formula.Syntax.Apply;
import dev.culebra.formula.Syntax.Chain;
import dev.culebra.formula.Syntax.Choices;
import dev.culebra.formula.Syntax.Definition;
import dev.culebra.formula.Syntax.Expression;
import dev.culebra.formula.Syntax.Link;
import dev.culebra.formula.Syntax.Name;
import dev.culebra.formula.Syntax.Predicate;
import dev.culebra.formula.Syntax.When;
import dev.culebra.formula.Token.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * Builds the syntax tree by precedence climbing.
 *
 * <pre>
 * formula    = ["="] {definition (";" | line break)} expression [";"]
 * definition = name ["(" [name {"," name}] ")"] "=" expression
 * expression = operand {infix expression | predicate} ["?" expression ":" expression]
 * predicate  = ["not"] ("between" expression "and" expression | "in" arguments) | "is" ["not"] "null"
 * operand    = number | name | name arguments | "(" expression ")" | prefix expression | case
 * arguments  = "(" [expression {"," expression}] ")"
 * case       = "case" [expression] {"when" expression "then" expression} ["else" expression] "end"
 * </pre>
 *
 * A line break ends a definition only where it could end: not inside brackets, after an operator, or before one that
 * cannot start the next statement. The words of SQL are not reserved. Each is a keyword only where no name could stand.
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

    private final FormulaText source;
    private final TokenCursor in;
    private final Ambiguities ambiguities;
    private int depth;
    /** This is set where a line break may end a definition. */
    private boolean linesMatter;

    private FormulaParser(FormulaText source) {
        this.source = source;
        in = new TokenCursor(Lexer.tokens(source));
        ambiguities = new Ambiguities(in.tokens, source.version);
    }

    static Syntax parse(FormulaText source) {
        return new FormulaParser(source).formula();
    }

    // Statements

    private Syntax formula() {
        boolean isCell = in.accept(Kind.DEFINE);
        List<Definition> definitions = new ArrayList<>();
        for (in.skipSeparators(); startsDefinition(); in.skipSeparators()) {
            int start = in.next();
            Definition definition = definition();
            boolean isLast = in.peek().kind() == Kind.END;
            if (isLast && ((isCell && definitions.isEmpty()) || isComparison(definition, start))) {
                in.moveTo(start);
                break;
            }
            definitions.add(definition);
        }
        if (in.peek().kind() == Kind.END) {
            if (definitions.isEmpty()) throw new Mistake(in.peek().start(), "the formula is empty");
            Token last = definitions.getLast().name();
            throw new Mistake(
                    in.peek().start(),
                    "the formula defines " + last.describe() + " but has no result; end it with an expression, or"
                            + " write '==' to compare");
        }
        return new Syntax(definitions, result(!definitions.isEmpty()));
    }

    private Expression result(boolean followsDefinition) {
        Token first = in.peek();
        Expression result = expression(CHOICE);
        boolean isSeparated = in.skipSeparators();
        if (in.peek().kind() == Kind.END) return result;
        if (!isSeparated) throw unexpected("an operator");
        boolean isSigned = first.kind() == Kind.PLUS || first.kind() == Kind.MINUS;
        throw new Mistake(
                in.peek().start(),
                "unexpected " + in.peek().describe() + " after the result; "
                        + (isSigned && followsDefinition
                                ? "to continue a definition, put " + first.describe() + " at the end of its line"
                                : "only definitions, such as 'd = 2*x', may come before the last expression"));
    }

    private boolean startsDefinition() {
        if (!in.tokens.get(in.next()).isName()) return false;
        int at = in.next() + 1;
        if (in.kindAt(at) == Kind.OPEN) {
            do at++;
            while (in.tokens.get(at).isName() || in.kindAt(at) == Kind.COMMA || in.kindAt(at) == Kind.NEWLINE);
            if (in.kindAt(at++) != Kind.CLOSE) return false;
        }
        return in.kindAt(at) == Kind.DEFINE;
    }

    /**
     * Tells whether a last statement that looks like a definition can only be a comparison. {@code y = 2*x} may be meant
     * to name the result, but not if y is a variable, and nobody defines a name as {@code 1 and x > 2}.
     */
    private boolean isComparison(Definition definition, int start) {
        if (!definition.isFunction()) {
            Token name = definition.name();
            return goesOnAsCondition(start) || (source.isDeclared(name.text()) && !comesAgain(List.of(name), start));
        }
        return Builtins.has(definition.name()) && !comesAgain(definition.parameters(), start);
    }

    /** Tells whether one of the names is also after the {@code =} of the last statement, as in {@code x = x * 1.1}. */
    private boolean comesAgain(List<Token> names, int start) {
        Set<String> texts = new HashSet<>();
        for (Token name : names) texts.add(name.text());
        boolean isAfter = false;
        for (Token token : in.tokens.subList(start, in.tokens.size())) {
            if (isAfter && token.isName() && texts.contains(token.text())) return true;
            isAfter |= token.kind() == Kind.DEFINE;
        }
        return false;
    }

    private boolean goesOnAsCondition(int start) {
        int at = in.kindAt(start + 2) == Kind.MINUS ? start + 3 : start + 2;
        Token first = in.tokens.get(at);
        if (first.kind() != Kind.NUMBER && !Constants.isTruth(first.text())) return false;
        return switch (in.kindAt(in.kindAt(at + 1) == Kind.NEWLINE ? at + 2 : at + 1)) {
            case AND, OR, AMPERSAND, BAR, QUESTION -> true;
            default -> false;
        };
    }

    private Definition definition() {
        Token name = in.take();
        List<Token> parameters = new ArrayList<>();
        boolean isFunction = in.accept(Kind.OPEN);
        if (isFunction && !in.accept(Kind.CLOSE)) {
            do {
                if (!in.peek().isName()) throw unexpected("a parameter's name");
                parameters.add(in.take());
            } while (in.accept(Kind.COMMA));
            expect(Kind.CLOSE, "',' or ')'");
        }
        expect(Kind.DEFINE, "'='");
        linesMatter = true;
        Expression body = expression(CHOICE);
        linesMatter = false;
        if (!in.skipSeparators() && in.peek().kind() != Kind.END) throw unexpected("an operator");
        return new Definition(name, isFunction, parameters, body);
    }

    // Operators

    /** Takes every operator that binds at least as tightly as {@code least}. */
    private Expression expression(int least) {
        if (depth++ > FormulaLimits.NESTING) {
            throw new Mistake(
                    in.peek().start(),
                    "the formula nests deeper than the limit of " + FormulaLimits.NESTING + " levels");
        }
        Expression left = operand();
        for (int level = infixLevel(); level >= least; level = infixLevel()) {
            if (level == CHOICE) left = choices(left);
            else if (level == COMPARISON) left = comparison(left);
            else if (level == POWER) left = new Apply(in.take(), Operation.POW, List.of(left, expression(POWER)));
            else left = chain(left, level);
        }
        depth--;
        return left;
    }

    /** Takes {@code a ? b : c ? d : e} in a loop, so that it is one level deep however long it is. */
    private Expression choices(Expression condition) {
        List<When> cases = new ArrayList<>();
        Expression last = condition;
        do {
            Token question = in.take();
            cases.add(new When(question, last, enclosed()));
            expect(Kind.COLON, "the ':' that goes with '?'");
            last = expression(DISJUNCTION);
        } while (in.peek().kind() == Kind.QUESTION);
        return new Choices(cases.getFirst().token(), null, cases, last);
    }

    private Expression comparison(Expression left) {
        if (linesMatter && in.peek().kind() == Kind.DEFINE) ambiguities.checkEquals(in.ahead());
        Expression result = startsPredicate() ? predicate(left) : new Chain(left, List.of(link(COMPARISON)));
        if (infixLevel() != COMPARISON) return result;
        throw new Mistake(in.peek().start(), "comparisons cannot be chained; join them with 'and': a < b and b < c");
    }

    private Expression chain(Expression first, int level) {
        List<Link> links = new ArrayList<>(2);
        do links.add(link(level));
        while (infixLevel() == level);
        return new Chain(first, links);
    }

    private Link link(int level) {
        Token operator = in.take();
        if (operator.kind() == Kind.PERCENT) ambiguities.checkPercent(in.next() - 1, in.peek(), startsOperand());
        if (operator.kind() == Kind.MINUS) ambiguities.checkMinus(in.next() - 1, true);
        return new Link(operator, infix(operator.kind()), expression(level + 1));
    }

    /** Returns how tightly the next token binds as an operator, or {@code NONE} if it is not one. */
    private int infixLevel() {
        return switch (in.peek().kind()) {
            case QUESTION -> CHOICE;
            case OR, BAR -> endsDefinition() ? NONE : DISJUNCTION;
            case AND, AMPERSAND -> endsDefinition() ? NONE : CONJUNCTION;
            case EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL -> COMPARISON;
            case DEFINE -> linesMatter && in.isAtLineBreak() ? NONE : COMPARISON;
            case NAME, NOT -> startsPredicate() && !endsDefinition() ? COMPARISON : NONE;
            case PLUS, MINUS -> endsDefinition() ? NONE : SUM;
            case TIMES, DIVIDE, PERCENT -> PRODUCT;
            case POWER -> POWER;
            default -> NONE;
        };
    }

    private boolean endsDefinition() {
        return linesMatter && in.isAtLineBreak() && startsOperand();
    }

    private static Operation infix(Kind kind) {
        return switch (kind) {
            case OR, BAR -> Operation.OR;
            case AND, AMPERSAND -> Operation.AND;
            case EQUAL, DEFINE -> Operation.EQUAL;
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

    // Operands

    private Expression operand() {
        Token token = in.peek();
        if (!startsOperand()) throw unexpected("a number, a name or '('");
        in.take();
        return switch (token.kind()) {
            case NUMBER -> Literals.read(token);
            case OPEN -> {
                Expression inner = enclosed();
                close(token, "an operator or ')'");
                yield inner;
            }
            case PLUS -> expression(POWER);
            case MINUS -> {
                ambiguities.checkMinus(in.next() - 1, false);
                yield new Apply(token, Operation.NEGATE, List.of(expression(POWER)));
            }
            case BANG, TILDE -> new Apply(token, Operation.NOT, List.of(expression(POWER)));
            case NOT ->
                in.kindAt(in.next()) == Kind.OPEN && token.touches(in.peek())
                        ? callOfNot(token)
                        : new Apply(token, Operation.NOT, List.of(expression(COMPARISON)));
            default -> {
                if (token.isWord("case") && startsOperand() && ambiguities.hasCaseKeywords()) yield cases(token);
                yield in.kindAt(in.next()) == Kind.OPEN ? call(token) : new Name(token);
            }
        };
    }

    private boolean startsOperand() {
        Token token = in.peek();
        return switch (token.kind()) {
            case NUMBER, NAME, QUOTED_NAME, PREFIXED_NAME, OPEN, PLUS, MINUS, BANG, TILDE, NOT -> true;
            // A spreadsheet writes these as calls: AND(a, b).
            case AND, OR -> Character.isLetter(token.text().charAt(0)) && in.kindAt(in.ahead() + 1) == Kind.OPEN;
            default -> false;
        };
    }

    /** In SQL, {@code NOT(a) IN (1, 2)} negates the whole predicate. */
    private Expression callOfNot(Token not) {
        Application call = call(not);
        if (call.arguments().size() != 1 || !startsPredicate() || endsDefinition()) return call;
        return new Apply(not, Operation.NOT, List.of(predicate(call.arguments().getFirst())));
    }

    private Application call(Token name) {
        Token open = in.take();
        List<Expression> arguments = new ArrayList<>(2);
        Token commaInNumber = null;
        boolean hasSpacedComma = false;
        if (!in.accept(Kind.CLOSE)) {
            for (arguments.add(enclosed()); in.peek().kind() == Kind.COMMA; arguments.add(enclosed())) {
                if (commaInNumber == null && in.isCommaInNumber()) commaInNumber = in.peek();
                if (in.isCommaInNumber() && hasLeadingZero(in.peekSecond())) throw unexpected("an argument");
                hasSpacedComma |= !in.take().touches(in.peek());
            }
            close(open, "an operator, ',' or ')'");
        }
        return new Application(name, arguments, commaInNumber, hasSpacedComma);
    }

    /** A leading zero shows that the comma in {@code 1,000} or {@code 0,05} does not separate two arguments. */
    private static boolean hasLeadingZero(Token number) {
        String digits = number.text();
        return digits.length() > 1 && digits.charAt(0) == '0' && Character.isDigit(digits.charAt(1));
    }

    /** Parses an expression that a later token must close, so that line breaks in it mean nothing. */
    private Expression enclosed() {
        boolean outer = linesMatter;
        linesMatter = false;
        Expression inner = expression(CHOICE);
        linesMatter = outer;
        return inner;
    }

    // The forms of SQL

    private boolean startsPredicate() {
        Token word = in.peek().kind() == Kind.NOT ? in.peekSecond() : in.peek();
        return word.isWord("between") || word.isWord("in") || in.peek().isWord("is");
    }

    private Expression predicate(Expression subject) {
        Token first = in.peek();
        boolean isNegated = in.accept(Kind.NOT);
        Token word = in.take();
        List<Expression> values = List.of();
        if (word.isWord("between")) {
            Expression low = expression(SUM);
            expect(Kind.AND, "the AND that goes with BETWEEN");
            values = List.of(low, expression(SUM));
        } else if (word.isWord("in")) {
            if (in.peek().kind() != Kind.OPEN) throw unexpected("the values for IN, in brackets,");
            values = call(word).arguments();
            if (values.isEmpty()) throw new Mistake(word.start(), "IN needs at least one value");
        } else {
            isNegated = in.accept(Kind.NOT);
            if (!in.acceptWord("null") && !in.acceptWord("nan")) throw unexpected("NULL after IS");
        }
        Expression test = new Predicate(word, subject, values);
        return isNegated ? new Apply(first, Operation.NOT, List.of(test)) : test;
    }

    private Expression cases(Token start) {
        Expression subject = in.peek().isWord("when") ? null : enclosed();
        List<When> cases = new ArrayList<>();
        do {
            Token when = in.peek();
            if (!in.acceptWord("when")) throw unexpected("WHEN");
            Expression condition = enclosed();
            if (!in.acceptWord("then")) throw unexpected("the THEN that goes with WHEN");
            cases.add(new When(when, condition, enclosed()));
        } while (in.peek().isWord("when"));
        Expression otherwise = in.acceptWord("else") ? enclosed() : null;
        if (in.peek().kind() == Kind.END) throw new Mistake(start.start(), "this CASE has no END");
        if (!in.acceptWord("end")) throw unexpected(otherwise == null ? "WHEN, ELSE or END" : "END");
        return new Choices(start, subject, cases, otherwise);
    }

    // Mistakes

    private void expect(Kind kind, String expected) {
        if (!in.accept(kind)) throw unexpected(expected);
    }

    private void close(Token open, String expected) {
        if (in.peek().kind() == Kind.END) throw new Mistake(open.start(), "this '(' is never closed");
        expect(Kind.CLOSE, expected);
    }

    private Mistake unexpected(String expected) {
        Token found = in.peek();
        if (in.isCommaInNumber()) return new Mistake(found.start(), Hints.DECIMAL_COMMA);
        String advice = new Hints(source, in.tokens).unexpected(Math.max(0, in.next() - 1), in.ahead(), depth > 0);
        return new Mistake(
                found.start(),
                "expected " + expected + " but found " + found.describe() + (advice == null ? "" : "; " + advice));
    }
}
