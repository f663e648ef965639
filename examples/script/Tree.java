import java.util.List;

/** The syntax tree of a script: its functions, and the statements outside them. */
record Tree(List<Function> functions, Statement main) {
    record Function(Lexer.Token name, List<Lexer.Token> parameters, Statement body) {}

    sealed interface Statement {}

    record Block(List<Statement> statements) implements Statement {}

    record Declare(Lexer.Token name, Expression value) implements Statement {}

    record Assign(Lexer.Token name, Expression value) implements Statement {}

    record If(Expression condition, Statement then, Statement otherwise) implements Statement {}

    record While(Expression condition, Statement body) implements Statement {}

    record Return(Expression value) implements Statement {}

    sealed interface Expression {}

    record Literal(double value) implements Expression {}

    record Variable(Lexer.Token name) implements Expression {}

    record Unary(String operator, Expression operand) implements Expression {}

    record Binary(String operator, Expression left, Expression right) implements Expression {}

    record Call(Lexer.Token name, List<Expression> arguments) implements Expression {}
}
