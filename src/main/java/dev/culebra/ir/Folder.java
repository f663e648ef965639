package dev.culebra.ir;

import org.jspecify.annotations.Nullable;

/** Simplifies an instruction as it is emitted. A rule gives an existing value or strictly simpler ops, so it ends. */
final class Folder {
    private final Builder b;

    Folder(Builder builder) {
        b = builder;
    }

    /** A value equal to the instruction, or null to emit it as it is. */
    @Nullable
    Value fold(Op op, Type type, long imm, @Nullable Object aux, Value[] args) {
        if (op == Op.BROADCAST && args[0].isConstant()) return b.constant(type, args[0].imm);
        if (op == Op.ANY && args[0].isConstant()) return b.constant(type, args[0].imm);
        if (!op.isLanewise()) return null;
        Value x = args[0];
        Value y = args[Math.min(1, args.length - 1)];
        Value last = args[args.length - 1];
        if (x.isConstant() && y.isConstant() && last.isConstant()) {
            if ((op == Op.DIV || op == Op.REM) && type.isInteger() && y.imm == 0) return null;
            return b.constant(type, Evaluator.evaluate(op, type.kind, last.type.kind, x.imm, y.imm, last.imm));
        }
        if (op.isCommutative() && x.isConstant()) return b.emit(op, type, y, x);
        if (op == Op.SELECT) return x.isConstant() ? (x.imm != 0 ? y : last) : y == last ? y : null;
        if (op == Op.CONVERT && x.type == type) return x;
        if (type.isFloat()) return null;
        long ones = type.kind.normalize(-1);
        return switch (op) {
            case ADD, SUB, XOR, SHL, SHR, USHR -> y.isConstant(0) ? x : null;
            case MUL -> y.isConstant(1) ? x : y.isConstant(0) ? y : null;
            case AND -> y.isConstant(ones) || x == y ? x : y.isConstant(0) ? y : null;
            case OR -> y.isConstant(0) || x == y ? x : y.isConstant(ones) ? y : null;
            case NOT -> x.op == Op.NOT ? x.args[0] : null;
            default -> null;
        };
    }
}
