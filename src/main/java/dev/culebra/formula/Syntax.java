package dev.culebra.formula;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** The syntax tree of a formula, with names not yet resolved. */
record Syntax(List<Definition> definitions, Expression result) {
    /** A definition is {@code name = body}, or for a function {@code name(parameters) = body}. */
    record Definition(Token name, boolean isFunction, List<Token> parameters, Expression body) {}

    sealed interface Expression {
        /** Returns the token that a message about this expression points at. */
        Token token();
    }

    /** The error is what the value lacks of the whole number that was written, or NaN if it is no 64-bit one. */
    record Numeral(Token token, double value, double error) implements Expression {}

    record Name(Token token) implements Expression {}

    /**
     * A call of a function.
     *
     * @param commaInNumber a comma with digits on both sides, which its writer may have meant as part of a number
     * @param hasSpacedComma whether a space follows some other comma between the arguments
     */
    record Application(
            Token token,
            List<Expression> arguments,
            @Nullable Token commaInNumber,
            boolean hasSpacedComma) implements Expression {}

    /** This node is a prefix operator or a power. */
    record Apply(Token token, Operation operation, List<Expression> operands) implements Expression {}

    /** A chain applies its operators from left to right. It is a list so that a long sum is only one level deep. */
    record Chain(Expression first, List<Link> links) implements Expression {
        @Override
        public Token token() {
            return links.getLast().token();
        }
    }

    /**
     * A chain of {@code ?:}, or a {@code CASE}. The first case that holds gives the value.
     *
     * @param subject if it is not null, a case holds where its condition equals this
     * @param otherwise if it is null, the value is NaN where no case holds
     */
    record Choices(
            Token token,
            @Nullable Expression subject,
            List<When> cases,
            @Nullable Expression otherwise) implements Expression {}

    record When(Token token, Expression condition, Expression value) {}

    /** The token is {@code BETWEEN} with two values, {@code IN} with any number, or the {@code IS} of {@code IS NULL}. */
    record Predicate(Token token, Expression subject, List<Expression> values) implements Expression {}

    record Link(Token token, Operation operation, Expression operand) {}
}
