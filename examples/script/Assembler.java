import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Turns one function's syntax tree into bytecode. */
final class Assembler {
    private static final Map<String, Integer> BINARY = Map.ofEntries(
            Map.entry("+", Opcode.ADD),
            Map.entry("-", Opcode.SUBTRACT),
            Map.entry("*", Opcode.MULTIPLY),
            Map.entry("/", Opcode.DIVIDE),
            Map.entry("%", Opcode.REMAINDER),
            Map.entry("==", Opcode.EQUAL),
            Map.entry("!=", Opcode.NOT_EQUAL),
            Map.entry("<", Opcode.LESS),
            Map.entry("<=", Opcode.LESS_OR_EQUAL),
            Map.entry(">", Opcode.GREATER),
            Map.entry(">=", Opcode.GREATER_OR_EQUAL));

    private final List<Tree.Function> functions;
    private final List<Integer> code = new ArrayList<>();
    private final List<Double> constants = new ArrayList<>();
    /** The place of each variable that is in scope. */
    private Map<String, Integer> scope = new HashMap<>();

    private int locals;
    private int depth;
    private int maxDepth;

    /** A call names one of {@code functions} by its index. */
    Assembler(List<Tree.Function> functions) {
        this.functions = functions;
    }

    Script.Function assemble(List<Lexer.Token> parameters, Tree.Statement body) {
        parameters.forEach(this::declare);
        statement(body);
        statement(new Tree.Return(new Tree.Literal(0)));
        return new Script.Function(
                code.stream().mapToInt(word -> word).toArray(),
                constants.stream().mapToDouble(value -> value).toArray(),
                parameters.size(),
                locals,
                maxDepth);
    }

    private void statement(Tree.Statement statement) {
        switch (statement) {
            case Tree.Block(var statements) -> {
                Map<String, Integer> outer = new HashMap<>(scope);
                statements.forEach(this::statement);
                scope = outer;
            }
            case Tree.Declare(var name, var value) -> {
                expression(value);
                emit(-1, Opcode.STORE, declare(name));
            }
            case Tree.Assign(var name, var value) -> {
                expression(value);
                emit(-1, Opcode.STORE, local(name));
            }
            case Tree.If(var condition, var then, var otherwise) ->
                choose(condition, () -> statement(then), () -> statement(otherwise));
            case Tree.While(var condition, var body) -> {
                int start = code.size();
                expression(condition);
                int exit = emit(-1, Opcode.JUMP_IF_FALSE, 0);
                statement(body);
                emit(0, Opcode.JUMP, start);
                land(exit);
            }
            case Tree.Return(var value) -> {
                expression(value);
                emit(-1, Opcode.RETURN);
            }
        }
    }

    private void expression(Tree.Expression expression) {
        switch (expression) {
            case Tree.Literal(double value) -> push(value);
            case Tree.Variable(var name) -> emit(1, Opcode.LOAD, local(name));
            case Tree.Unary(var operator, var operand) -> {
                expression(operand);
                emit(0, operator.equals("-") ? Opcode.NEGATE : Opcode.NOT);
            }
            case Tree.Binary(var operator, var left, var right)
            when operator.equals("&&") -> choose(left, () -> expression(right), () -> push(0));
            case Tree.Binary(var operator, var left, var right)
            when operator.equals("||") -> choose(left, () -> push(1), () -> expression(right));
            case Tree.Binary(var operator, var left, var right) -> {
                expression(left);
                expression(right);
                emit(-1, BINARY.get(operator));
            }
            case Tree.Call(var name, var arguments) -> {
                arguments.forEach(this::expression);
                emit(1 - arguments.size(), Opcode.CALL, function(name, arguments.size()));
            }
        }
    }

    private void choose(Tree.Expression condition, Runnable then, Runnable otherwise) {
        expression(condition);
        int toOtherwise = emit(-1, Opcode.JUMP_IF_FALSE, 0);
        int depthBefore = depth;
        then.run();
        int toEnd = emit(0, Opcode.JUMP, 0);
        land(toOtherwise);
        depth = depthBefore;
        otherwise.run();
        land(toEnd);
    }

    private void push(double value) {
        constants.add(value);
        emit(1, Opcode.CONSTANT, constants.size() - 1);
    }

    /** Adds an instruction that grows the stack by {@code growth}, and gives the address of its last word. */
    private int emit(int growth, int... words) {
        for (int word : words) code.add(word);
        depth += growth;
        maxDepth = Math.max(maxDepth, depth);
        return code.size() - 1;
    }

    /** Points an earlier jump here. */
    private void land(int jump) {
        code.set(jump, code.size());
    }

    private int declare(Lexer.Token name) {
        scope.put(name.text(), locals);
        return locals++;
    }

    private int local(Lexer.Token name) {
        if (!scope.containsKey(name.text())) throw new ScriptException(name.line(), "unknown variable " + name.text());
        return scope.get(name.text());
    }

    private int function(Lexer.Token name, int arguments) {
        for (int index = 0; index < functions.size(); index++) {
            Tree.Function function = functions.get(index);
            if (function.name().text().equals(name.text())
                    && function.parameters().size() == arguments) return index;
        }
        throw new ScriptException(name.line(), "no function " + name.text() + " takes " + arguments + " arguments");
    }
}
