package dev.culebra.ir;

import java.util.Arrays;
import java.util.Locale;

/** Writes a function as text. */
public final class Printer {
    private Printer() {}

    public static String print(Function function) {
        StringBuilder text = new StringBuilder(function.isPure ? "pure function " : "function ");
        text.append(function.name).append(" -> ").append(function.result).append('\n');
        for (Block block : function.blocks) {
            text.append(block).append('(');
            for (Value param : block.params) {
                text.append(param.imm > 0 ? ", " : "").append(param).append(' ').append(param.type);
            }
            text.append(')').append(block.isCold ? " cold" : "");
            text.append(block.role == Block.Role.PLAIN ? "" : " " + name(block.role)).append(":\n");
            for (Value value : block.body) text.append("  ").append(instruction(value)).append('\n');
            text.append("  ").append(instruction(block.terminator()));
            text.append(block.successors.length > 0 ? " -> " + Arrays.toString(block.successors) : "").append('\n');
        }
        return text.toString();
    }

    private static String instruction(Value value) {
        StringBuilder text = new StringBuilder();
        if (value.type != Type.VOID) text.append(value).append(' ').append(value.type).append(" = ");
        text.append(name(value.op));
        for (int k = 0; k < value.args.length; k++) text.append(k == 0 ? " " : ", ").append(value.args[k]);
        if (value.imm != 0) text.append(" #").append(value.imm);
        if (value.aux instanceof Function callee) text.append(" @").append(callee.name);
        else if (value.aux instanceof int[] numbers) text.append(' ').append(Arrays.toString(numbers));
        else if (value.aux != null) text.append(' ').append(value.aux);
        return text.toString();
    }

    static String operand(Value value) {
        if (!value.isConstant()) return "v" + value.id;
        Kind kind = value.type.kind;
        return (kind.isFloat() ? String.valueOf(Evaluator.toDouble(kind, value.imm)) : value.imm) + ":" + value.type;
    }

    private static String name(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
