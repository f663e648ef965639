import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Builds the syntax tree by recursive descent.
 *
 * <pre>
 * script    = {"fun" name "(" names ")" block | statement}
 * block     = "{" {statement} "}"
 * statement = ["var"] name "=" expression ";" | "return" expression ";"
 *           | "while" expression block | "if" expression block ["else" (block | if)]
 * </pre>
 */
final class Parser {
    /** Loosest first. */
    private static final List<Set<String>> OPERATORS = List.of(
            Set.of("||"),
            Set.of("&&"),
            Set.of("==", "!="),
            Set.of("<", "<=", ">", ">="),
            Set.of("+", "-"),
            Set.of("*", "/", "%"));

    private final List<Lexer.Token> tokens;
    private int next;

    Parser(List<Lexer.Token> tokens) {
        this.tokens = tokens;
    }

    Tree script() {
        List<Tree.Function> functions = new ArrayList<>();
        List<Tree.Statement> main = new ArrayList<>();
        while (peek().kind() != Lexer.Kind.END) {
            if (accept("fun")) functions.add(new Tree.Function(name(), list(this::name), block()));
            else main.add(statement());
        }
        return new Tree(functions, new Tree.Block(main));
    }

    private Tree.Statement block() {
        List<Tree.Statement> statements = new ArrayList<>();
        expect("{");
        while (!accept("}")) statements.add(statement());
        return new Tree.Block(statements);
    }

    private Tree.Statement statement() {
        if (accept("while")) return new Tree.While(expression(0), block());
        if (accept("if")) return new Tree.If(expression(0), block(), otherwise());
        Tree.Statement simple;
        if (accept("return")) simple = new Tree.Return(expression(0));
        else if (accept("var")) simple = new Tree.Declare(name(), assigned());
        else simple = new Tree.Assign(name(), assigned());
        expect(";");
        return simple;
    }

    private Tree.Statement otherwise() {
        if (!accept("else")) return new Tree.Block(List.of());
        return peek().text().equals("if") ? statement() : block();
    }

    private Tree.Expression assigned() {
        expect("=");
        return expression(0);
    }

    private Tree.Expression expression(int level) {
        if (level == OPERATORS.size()) return operand();
        Tree.Expression left = expression(level + 1);
        while (OPERATORS.get(level).contains(peek().text())) {
            left = new Tree.Binary(take().text(), left, expression(level + 1));
        }
        return left;
    }

    private Tree.Expression operand() {
        if (peek().kind() == Lexer.Kind.NUMBER) return new Tree.Literal(Double.parseDouble(take().text()));
        if (accept("-")) return new Tree.Unary("-", operand());
        if (accept("!")) return new Tree.Unary("!", operand());
        if (accept("(")) {
            Tree.Expression inner = expression(0);
            expect(")");
            return inner;
        }
        if (peek().kind() != Lexer.Kind.NAME) throw expected("a value");
        Lexer.Token name = take();
        return peek().text().equals("(") ? new Tree.Call(name, list(() -> expression(0))) : new Tree.Variable(name);
    }

    private <T> List<T> list(Supplier<T> item) {
        List<T> items = new ArrayList<>();
        expect("(");
        while (!accept(")")) {
            if (!items.isEmpty()) expect(",");
            items.add(item.get());
        }
        return items;
    }

    private Lexer.Token name() {
        if (peek().kind() != Lexer.Kind.NAME) throw expected("a name");
        return take();
    }

    private Lexer.Token peek() {
        return tokens.get(next);
    }

    private Lexer.Token take() {
        return tokens.get(next++);
    }

    private boolean accept(String symbol) {
        boolean found = peek().text().equals(symbol);
        if (found) next++;
        return found;
    }

    private void expect(String symbol) {
        if (!accept(symbol)) throw expected("'" + symbol + "'");
    }

    private ScriptException expected(String what) {
        return new ScriptException(peek().line(), "expected " + what + " but found " + peek().text());
    }
}
