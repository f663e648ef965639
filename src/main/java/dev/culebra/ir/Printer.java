package dev.culebra.ir;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Writes a function as text that the tests' parser reads back. Constants are Java's literals, with {@code :x8} for eight
 * lanes of one. An access is its element and region, then its scale and displacement where they are not an array's.
 *
 * <pre>
 * function sum -> f64
 * b0:
 *   v0 i32 = length 0
 *   jump 0, 0.0 -> b1
 * b1(v1 i32, v2 f64):
 *   v3 bool = lt v1, v0
 *   branch v3 -> b2, b3
 * b2:
 *   v4 f64 = load 0, v1 [f64 doubles]
 *   v5 f64 = add v2, v4
 *   v6 i32 = add v1, 1
 *   jump v6, v5 -> b1
 * b3:
 *   return v2
 * </pre>
 */
public final class Printer {
    private Printer() {}

    public static String print(Function function) {
        StringBuilder text = new StringBuilder(function.isPure ? "pure function " : "function ");
        text.append(function.name).append(" -> ").append(function.result).append('\n');
        List<Value> tables = new ArrayList<>();
        for (Block block : function.blocks) {
            text.append(label(block)).append('\n');
            for (Value value : block.body) {
                text.append("  ").append(instruction(value)).append('\n');
                if (value.op == Op.TABLE) tables.add(value);
            }
            if (block.terminator != null)
                text.append("  ").append(instruction(block.terminator)).append('\n');
        }
        for (Value table : tables) appendTable(text, table);
        return text.toString();
    }

    /** Gives the line that opens a block. */
    public static String label(Block block) {
        StringBuilder text = new StringBuilder().append(block);
        for (Value param : block.params) {
            text.append(param.imm > 0 ? ", " : "(").append(param).append(' ').append(param.type);
        }
        if (block.params.length > 0) text.append(')');
        if (block.isMeasured()) text.append(" p=").append((float) block.probability);
        if (block.isCold) text.append(" cold");
        if (block.role != Block.Role.PLAIN) text.append(' ').append(name(block.role));
        return text.append(':').toString();
    }

    /** Gives the line of an instruction or a terminator. */
    public static String instruction(Value value) {
        StringBuilder text = new StringBuilder();
        if (value.type != Type.VOID)
            text.append(value).append(' ').append(value.type).append(" = ");
        text.append(name(value.op));
        for (int k = 0; k < value.args.length; k++)
            text.append(k == 0 ? " " : ", ").append(value.args[k]);
        if (value.imm != 0 || showsZero(value.op)) text.append(" #").append(value.imm);
        if (value.aux instanceof Function callee) text.append(" @").append(callee.name);
        if (value.aux instanceof int[] numbers) text.append(' ').append(Arrays.toString(numbers));
        if (value.aux instanceof Op op) text.append(" [").append(name(op)).append(']');
        if (value.aux instanceof Access access) appendAccess(text, access);
        if (value.op.isTerminator()) {
            Block[] successors = value.block.successors;
            for (int k = 0; k < successors.length; k++)
                text.append(k == 0 ? " -> " : ", ").append(successors[k]);
        }
        return text.toString();
    }

    private static boolean showsZero(Op op) {
        return switch (op) {
            case INPUT, EXTRACT, INSERT, ZIP, CHECK, FETCH, EXIT -> true;
            default -> false;
        };
    }

    private static void appendAccess(StringBuilder text, Access access) {
        text.append(" [").append(name(access.element())).append(' ').append(name(access.region()));
        if (access.scale() != access.element().bytes) text.append(" *").append(access.scale());
        if (access.displacement() != 0)
            text.append(access.displacement() > 0 ? " +" : " ").append(access.displacement());
        text.append(']');
    }

    private static void appendTable(StringBuilder text, Value address) {
        Table table = address.table();
        text.append("data ")
                .append(address)
                .append(' ')
                .append(name(table.element))
                .append(" [");
        for (int k = 0; k < table.length(); k++) {
            text.append(k == 0 ? "" : ", ").append(literal(table.element.kind, table.get(k)));
        }
        text.append("]\n");
    }

    static String operand(Value value) {
        if (!value.isConstant()) return "v" + value.id;
        String literal = literal(value.type.kind, value.imm);
        return value.type.isVector() ? literal + ":x" + value.type.lanes : literal;
    }

    private static String literal(Kind kind, long bits) {
        boolean isNaN = kind.isFloat() && Double.isNaN(Evaluator.toDouble(kind, bits));
        return switch (kind) {
            case VOID, BOOL -> String.valueOf(bits != 0);
            case I32 -> String.valueOf(bits);
            case I8 -> bits + "b";
            case I16 -> bits + "s";
            case I64 -> bits + "L";
            case F32 -> (isNaN ? "NaN/" + bits : String.valueOf(Float.intBitsToFloat((int) bits))) + "f";
            case F64 -> isNaN ? "NaN/" + bits : String.valueOf(Double.longBitsToDouble(bits));
        };
    }

    private static String name(Enum<?> constant) {
        return constant.name().toLowerCase(Locale.ROOT);
    }
}
