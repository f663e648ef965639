import dev.culebra.Engine;
import dev.culebra.Jit;
import java.util.List;
import java.util.function.DoubleSupplier;

/** A script as bytecode, and its interpreter. The three calls of {@code Jit.constant} make that a compiler. */
public record Script(List<Function> functions, Function main) {
    record Function(int[] code, double[] constants, int arity, int locals, int stackSize) {}

    public static Script compile(String text) {
        Tree tree = new Parser(Lexer.tokens(text)).script();
        List<Function> functions = tree.functions().stream()
                .map(function -> new Assembler(tree.functions()).assemble(function.parameters(), function.body()))
                .toList();
        return new Script(functions, new Assembler(tree.functions()).assemble(List.of(), tree.main()));
    }

    /** The same as {@link #run}, in machine code made for this script. */
    public DoubleSupplier compiledBy(Engine engine) {
        return engine.wrap(() -> Jit.constant(this).run());
    }

    public double run() {
        return execute(main, new double[main.locals]);
    }

    private double execute(Function function, double[] locals) {
        int[] code = function.code;
        double[] stack = new double[function.stackSize];
        int pc = 0;
        int sp = 0;
        while (true) {
            pc = Jit.constant(pc);
            sp = Jit.constant(sp);
            int opcode = code[pc++];
            switch (opcode) {
                case Opcode.CONSTANT -> stack[sp++] = function.constants[code[pc++]];
                case Opcode.LOAD -> stack[sp++] = locals[code[pc++]];
                case Opcode.STORE -> locals[code[pc++]] = stack[--sp];
                case Opcode.JUMP -> pc = code[pc];
                case Opcode.JUMP_IF_FALSE -> pc = stack[--sp] == 0 ? code[pc] : pc + 1;
                case Opcode.CALL -> {
                    Function callee = functions.get(code[pc++]);
                    double[] arguments = new double[callee.locals];
                    sp -= callee.arity;
                    System.arraycopy(stack, sp, arguments, 0, callee.arity);
                    stack[sp++] = execute(callee, arguments);
                }
                case Opcode.NEGATE -> stack[sp - 1] = -stack[sp - 1];
                case Opcode.NOT -> stack[sp - 1] = stack[sp - 1] == 0 ? 1 : 0;
                case Opcode.RETURN -> {
                    return stack[--sp];
                }
                default -> {
                    sp--;
                    stack[sp - 1] = binary(opcode, stack[sp - 1], stack[sp]);
                }
            }
        }
    }

    private static double binary(int opcode, double a, double b) {
        return switch (opcode) {
            case Opcode.ADD -> a + b;
            case Opcode.SUBTRACT -> a - b;
            case Opcode.MULTIPLY -> a * b;
            case Opcode.DIVIDE -> a / b;
            case Opcode.REMAINDER -> a % b;
            case Opcode.EQUAL -> a == b ? 1 : 0;
            case Opcode.NOT_EQUAL -> a != b ? 1 : 0;
            case Opcode.LESS -> a < b ? 1 : 0;
            case Opcode.LESS_OR_EQUAL -> a <= b ? 1 : 0;
            case Opcode.GREATER -> a > b ? 1 : 0;
            case Opcode.GREATER_OR_EQUAL -> a >= b ? 1 : 0;
            default -> throw new IllegalStateException("bad opcode " + opcode);
        };
    }
}
