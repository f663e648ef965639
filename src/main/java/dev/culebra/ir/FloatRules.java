package dev.culebra.ir;

import org.jspecify.annotations.Nullable;

/**
 * The {@link Folder}'s rules for floats. Each gives the same bits for every operand, but for a NaN's sign and payload.
 */
final class FloatRules {
    private final Builder b;

    FloatRules(Builder builder) {
        b = builder;
    }

    /** Folds an arithmetic op, or gives null. Operands that the op does not have repeat the one before. */
    @Nullable
    Value arithmetic(Op op, Value x, Value y, Value z) {
        return switch (op) {
            case ADD -> add(x, y);
            case SUB -> is(y, 0.0) ? x : y.op == Op.NEG ? b.op(Op.ADD, x, y.args[0]) : null;
            case MUL -> multiply(x, y);
            case DIV -> divide(x, y);
            case FMA -> is(y, 1) ? b.op(Op.ADD, x, z) : is(x, 1) ? b.op(Op.ADD, y, z) : null;
            case NEG -> x.op == Op.NEG ? x.args[0] : null;
            case ABS -> x.op == Op.ABS ? x : x.op == Op.NEG ? b.op(Op.ABS, x.args[0]) : null;
            case MIN -> x == y || is(y, Double.POSITIVE_INFINITY) ? x : null;
            case MAX -> x == y || is(y, Double.NEGATIVE_INFINITY) ? x : null;
            case FLOOR, CEIL, RINT -> isWhole(x) ? x : inFloats(op, x);
            default -> null;
        };
    }

    private static boolean is(Value value, double number) {
        return value.isConstant(Evaluator.fromDouble(value.type.kind, number));
    }

    private static double numberOf(Value constant) {
        return Evaluator.toDouble(constant.type.kind, constant.imm);
    }

    private static boolean isWhole(Value x) {
        return x.op == Op.FLOOR
                || x.op == Op.CEIL
                || x.op == Op.RINT
                || (x.op == Op.CONVERT && x.args[0].type.isInteger());
    }

    /**
     * Rounds a widened float as a float. Java has {@code Math.floor} only for doubles, which would halve a loop's
     * lanes.
     */
    private @Nullable Value inFloats(Op rounding, Value x) {
        return x.type.kind == Kind.F64 && isFloat(x)
                ? b.convert(Op.CONVERT, Kind.F64, b.op(rounding, toFloat(x)))
                : null;
    }

    private @Nullable Value add(Value x, Value y) {
        if (is(y, -0.0)) return x;
        if (y.op == Op.NEG) return b.op(Op.SUB, x, y.args[0]);
        return x.op == Op.NEG ? b.op(Op.SUB, y, x.args[0]) : null;
    }

    private @Nullable Value multiply(Value x, Value y) {
        if (is(y, 1)) return x;
        if (is(y, -1)) return b.op(Op.NEG, x);
        if (is(y, 2)) return b.op(Op.ADD, x, x);
        return cancelSigns(Op.MUL, x, y);
    }

    /** Dividing by a power of two is multiplying by its reciprocal, where that is exact. */
    private @Nullable Value divide(Value x, Value y) {
        if (y.isConstant()) {
            double divisor = numberOf(y);
            int exponent = Math.getExponent(divisor);
            int limit = x.type.kind == Kind.F32 ? Float.MAX_EXPONENT : Double.MAX_EXPONENT;
            if (Math.abs(exponent) < limit && Math.abs(divisor) == Math.scalb(1.0, exponent)) {
                return b.op(Op.MUL, x, Evaluator.fromDouble(x.type.kind, 1 / divisor));
            }
        }
        return cancelSigns(Op.DIV, x, y);
    }

    private @Nullable Value cancelSigns(Op op, Value x, Value y) {
        boolean cancels = (x.op == Op.NEG || x.isConstant()) && (y.op == Op.NEG || y.isConstant());
        return cancels ? b.op(op, b.op(Op.NEG, x), b.op(Op.NEG, y)) : null;
    }

    /**
     * Folds {@code (float) x} by doing x's op in floats. That gives the same bits, as a double has over twice a float's
     * precision.
     */
    @Nullable
    Value narrow(Value x) {
        return switch (x.op) {
            case ADD, SUB, MUL, DIV, MIN, MAX ->
                isFloat(x.args[0]) && isFloat(x.args[1]) ? b.op(x.op, toFloat(x.args[0]), toFloat(x.args[1])) : null;
            case SQRT, NEG, ABS -> isFloat(x.args[0]) ? b.op(x.op, toFloat(x.args[0])) : null;
            default -> null;
        };
    }

    /** Tells whether a double is a widened float, or a constant that a float holds. */
    private static boolean isFloat(Value wide) {
        if (wide.isConstant()) return (float) numberOf(wide) == numberOf(wide);
        return wide.op == Op.CONVERT && wide.args[0].type.kind == Kind.F32;
    }

    private Value toFloat(Value wide) {
        return b.convert(Op.CONVERT, Kind.F32, wide);
    }

    @Nullable
    Value compare(Op op, Value x, Value y) {
        Type result = x.type.withKind(Kind.BOOL);
        if (isNaN(x) || isNaN(y)) return b.constant(result, op == Op.NE ? 1 : 0);
        if (x == y && op == Op.LT) return b.constant(result, 0);
        if (x.type.kind != Kind.F64) return null;
        if (isFloat(x) && isFloat(y)) return b.op(op, toFloat(x), toFloat(y));
        if (isFloat(x) && y.isConstant() && isOrder(op)) return b.op(Op.LE, toFloat(x), floatBeside(y, false));
        if (isFloat(y) && x.isConstant() && isOrder(op)) return b.op(Op.LE, floatBeside(x, true), toFloat(y));
        if (!isInt(x) || !isInt(y)) return null;
        return b.op(op, b.convert(Op.CONVERT, Kind.I32, x), b.convert(Op.CONVERT, Kind.I32, y));
    }

    private static boolean isOrder(Op op) {
        return op == Op.LT || op == Op.LE;
    }

    /** Gives the next float above or below a constant that is not a float itself, as for {@code x > 0.1}. */
    private Value floatBeside(Value constant, boolean isAbove) {
        double number = numberOf(constant);
        float near = (float) number;
        float beside = near > number == isAbove ? near : isAbove ? Math.nextUp(near) : Math.nextDown(near);
        return b.constant(constant.type.withKind(Kind.F32), Float.floatToRawIntBits(beside));
    }

    private static boolean isNaN(Value value) {
        return value.isConstant() && Double.isNaN(numberOf(value));
    }

    private static boolean isInt(Value wide) {
        if (wide.isConstant()) return (int) numberOf(wide) == numberOf(wide);
        return wide.op == Op.CONVERT && wide.args[0].type.kind == Kind.I32;
    }
}
