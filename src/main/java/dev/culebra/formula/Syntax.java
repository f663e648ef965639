package dev.culebra.formula;

import java.util.List;

/** The syntax tree of a formula, with names not yet resolved. */
record Syntax(List<Definition> definitions, Expression result) {
    /** {@code name = body}, or for a function {@code name(parameters) = body}. */
    record Definition(Token name, boolean isFunction, List<Token> parameters, Expression body) {}

    sealed interface Expression {
        /** Where a message about it points. */
        Token token();
    }

    record Literal(Token token, double value) implements Expression {}

    record Name(Token token) implements Expression {}

    /** A comma between digits is the likely cause if there are too many arguments. */
    record Call(Token token, List<Expression> arguments, boolean hasCommaInNumber) implements Expression {}

    /** A prefix operator, a power, or {@code ?:}. */
    record Apply(Token token, Operation operation, List<Expression> operands) implements Expression {}

    /** Operators applied from left to right. As a list, a sum of any length is one level deep. */
    record Chain(Expression first, List<Link> links) implements Expression {
        @Override
        public Token token() {
            return links.getLast().token();
        }
    }

    record Link(Token token, Operation operation, Expression operand) {}
}
