package dev.culebra.ir;

import org.jspecify.annotations.Nullable;

/** The {@link Folder}'s rules for integers. Arithmetic wraps, so it may be reassociated; order comparisons may not. */
final class IntegerRules {
    private static final long LOW_HALF = 0xffffffffL;

    private final Builder b;

    IntegerRules(Builder builder) {
        b = builder;
    }

    /** Folds an arithmetic op, or gives null. For a unary op, {@code y} is {@code x}. */
    @Nullable
    Value arithmetic(Op op, Value x, Value y) {
        if (y.isConstant() && isAssociative(op) && hasConstant(x, op))
            return b.op(op, x.args[0], b.op(op, x.args[1], y));
        return switch (op) {
            case ADD -> add(x, y);
            case SUB -> subtract(x, y);
            case MUL -> y.isConstant() ? multiply(x, y) : null;
            case DIV -> y.isConstant(1) ? x : y.isConstant(-1) ? b.op(Op.NEG, x) : null;
            case REM -> y.isConstant(1) || y.isConstant(-1) ? b.constant(x.type, 0) : null;
            case NEG -> x.op == Op.NEG ? x.args[0] : x.op == Op.SUB ? b.op(Op.SUB, x.args[1], x.args[0]) : null;
            case ABS -> x.op == Op.ABS ? x : x.op == Op.NEG ? b.op(Op.ABS, x.args[0]) : null;
            case MIN -> x == y || y.isConstant(x.type.kind.max()) ? x : onInts(op, x, y);
            case MAX -> x == y || y.isConstant(x.type.kind.min()) ? x : onInts(op, x, y);
            case AND -> and(x, y);
            case OR -> x == y || y.isConstant(0) ? x : y.isConstant(-1) ? y : rotation(x, y);
            case XOR -> xor(x, y);
            case NOT, REVERSE_BYTES -> x.op == op ? x.args[0] : null;
            case SHL, SHR, USHR, ROTATE_LEFT -> shift(op, x, y);
            case SIGN_EXTEND_8 -> signExtend(op, Byte.SIZE, x);
            case SIGN_EXTEND_16 -> signExtend(op, Short.SIZE, x);
            default -> null;
        };
    }

    /**
     * Does a minimum or maximum of widened ints on the ints. {@code Math.clamp} goes through longs, which would halve a
     * loop's lanes.
     */
    private @Nullable Value onInts(Op op, Value x, Value y) {
        if (x.type.kind != Kind.I64 || !isInt(x) || !isInt(y)) return null;
        Value narrow = b.op(op, b.convert(Op.CONVERT, Kind.I32, x), b.convert(Op.CONVERT, Kind.I32, y));
        return b.convert(Op.CONVERT, Kind.I64, narrow);
    }

    private static boolean isAssociative(Op op) {
        return switch (op) {
            case ADD, MUL, AND, OR, XOR, MIN, MAX -> true;
            default -> false;
        };
    }

    private static boolean hasConstant(Value value, Op op) {
        return value.op == op && value.args[1].isConstant();
    }

    private @Nullable Value add(Value x, Value y) {
        if (y.isConstant(0)) return x;
        if (y.op == Op.NEG) return b.op(Op.SUB, x, y.args[0]);
        if (x.op == Op.NEG) return b.op(Op.SUB, y, x.args[0]);
        if (x.op == Op.SUB && x.args[1] == y) return x.args[0];
        if (y.op == Op.SUB && y.args[1] == x) return y.args[0];
        if (x.op == Op.SUB && x.args[0].isConstant() && y.isConstant()) {
            return b.op(Op.SUB, b.op(Op.ADD, x.args[0], y), x.args[1]);
        }
        return null;
    }

    private @Nullable Value subtract(Value x, Value y) {
        if (y.isConstant()) return b.op(Op.ADD, x, -y.imm);
        if (x.isConstant(0)) return b.op(Op.NEG, y);
        if (y.op == Op.NEG) return b.op(Op.ADD, x, y.args[0]);
        if (baseOf(x) == baseOf(y)) return b.constant(x.type, offsetOf(x) - offsetOf(y));
        if (x.op == Op.ADD && (x.args[0] == y || x.args[1] == y)) return x.args[x.args[0] == y ? 1 : 0];
        if (y.op == Op.SUB && y.args[0] == x) return y.args[1];
        if (x.isConstant() && hasConstant(y, Op.ADD)) return b.op(Op.SUB, b.op(Op.SUB, x, y.args[1]), y.args[0]);
        return null;
    }

    private static Value baseOf(Value sum) {
        return hasConstant(sum, Op.ADD) ? sum.args[0] : sum;
    }

    private static long offsetOf(Value sum) {
        return hasConstant(sum, Op.ADD) ? sum.args[1].imm : 0;
    }

    private @Nullable Value multiply(Value x, Value factor) {
        if (factor.imm == 0) return factor;
        if (factor.imm == -1) return b.op(Op.NEG, x);
        if (Long.bitCount(factor.imm) == 1) return b.op(Op.SHL, x, Long.numberOfTrailingZeros(factor.imm));
        if (x.op == Op.NEG) return b.op(Op.MUL, x.args[0], -factor.imm);
        return hasConstant(x, Op.SHL) ? b.op(Op.MUL, x.args[0], factor.imm << x.args[1].imm) : null;
    }

    private @Nullable Value and(Value x, Value y) {
        if (x == y || y.isConstant(-1)) return x;
        if (!y.isConstant()) return null;
        if (y.imm == 0) return y;
        Value uncut = withoutCutTo(Long.SIZE - Long.numberOfLeadingZeros(y.imm), x);
        if (uncut != x) return b.op(Op.AND, uncut, y);
        if (y.imm == LOW_HALF && isWidened(x)) return b.convert(Op.ZERO_EXTEND, Kind.I64, x.args[0]);
        boolean keepsAllShifted = (hasConstant(x, Op.SHR) || hasConstant(x, Op.USHR))
                && y.imm == -1L >>> (Long.SIZE - x.type.kind.bits + x.args[1].imm);
        return keepsAllShifted ? b.op(Op.USHR, x.args[0], x.args[1]) : null;
    }

    /** Gives a value with the same low bits, less any cast or mask that changes only the bits above them. */
    static Value withoutCutTo(int bits, Value value) {
        boolean keepsThem = switch (value.op) {
            case SIGN_EXTEND_8 -> bits <= Byte.SIZE;
            case SIGN_EXTEND_16 -> bits <= Short.SIZE;
            case AND -> value.args[1].isConstant() && Long.numberOfTrailingZeros(~value.args[1].imm) >= bits;
            default -> false;
        };
        return keepsThem ? value.args[0] : value;
    }

    private @Nullable Value xor(Value x, Value y) {
        if (x == y) return b.constant(x.type, 0);
        if (y.isConstant()) return y.imm == 0 ? x : y.imm == -1 ? b.op(Op.NOT, x) : null;
        if (x.op == Op.XOR && (x.args[0] == y || x.args[1] == y)) return x.args[x.args[0] == y ? 1 : 0];
        return null;
    }

    /** Folds {@code x << n | x >>> -n}, in either order, into a rotation. */
    private @Nullable Value rotation(Value one, Value other) {
        Value left = one.op == Op.SHL ? one : other;
        Value right = one.op == Op.SHL ? other : one;
        if (left.op != Op.SHL || right.op != Op.USHR || left.args[0] != right.args[0]) return null;
        if (left.type.isNarrow()) return null;
        int bits = left.type.kind.bits;
        boolean isWhole =
                areOpposite(left.args[1], right.args[1], bits) || areOpposite(right.args[1], left.args[1], bits);
        return isWhole ? b.op(Op.ROTATE_LEFT, left.args[0], left.args[1]) : null;
    }

    private static boolean areOpposite(Value count, Value other, int bits) {
        if (count.isConstant() && other.isConstant()) return count.imm + other.imm == bits;
        if (other.op == Op.NEG) return other.args[0] == count;
        return other.op == Op.SUB && other.args[0].isConstant(bits) && other.args[1] == count;
    }

    private @Nullable Value shift(Op op, Value x, Value count) {
        int bits = x.type.kind.bits;
        if (x.isConstant(0)) return x;
        if (!count.isConstant()) {
            Value uncut = withoutCutTo(Integer.numberOfTrailingZeros(bits), count);
            return uncut != count ? b.op(op, x, uncut) : null;
        }
        long n = count.imm & (bits - 1);
        if (n == 0) return x;
        if (n != count.imm) return b.op(op, x, n);
        if (hasConstant(x, op)) {
            long total = n + x.args[1].imm;
            if (total < bits || op == Op.ROTATE_LEFT) return b.op(op, x.args[0], total);
            return op == Op.SHR ? b.op(op, x.args[0], bits - 1) : b.constant(x.type, 0);
        }
        if (op == Op.SHL && hasConstant(x, Op.MUL)) return b.op(Op.MUL, x.args[0], x.args[1].imm << n);
        if (op != Op.SHR || x.op != Op.SHL || x.args[1] != count || x.type.kind != Kind.I32) return null;
        return n == 24 ? b.op(Op.SIGN_EXTEND_8, x.args[0]) : n == 16 ? b.op(Op.SIGN_EXTEND_16, x.args[0]) : null;
    }

    private @Nullable Value signExtend(Op op, int bits, Value x) {
        if (x.op == op || x.op == Op.SIGN_EXTEND_8) return x;
        Value uncut = withoutCutTo(bits, x);
        return uncut != x ? b.op(op, uncut) : null;
    }

    /** Folds {@code (int) x} where that can be computed without the long. */
    @Nullable
    Value truncate(Value x) {
        if (x.op == Op.ZERO_EXTEND) return x.args[0];
        boolean looksOnlyDown = switch (x.op) {
            case ADD, SUB, MUL, AND, OR, XOR -> true;
            default -> false;
        };
        if (!looksOnlyDown) return null;
        // With one widened operand, as in `intSum += longs[i]`, the other's conversion takes the place of this one.
        boolean gains = isWidened(x.args[0])
                || isWidened(x.args[1])
                || (isFreeToTruncate(x.args[0]) && isFreeToTruncate(x.args[1]));
        if (!gains) return null;
        return b.op(x.op, b.convert(Op.CONVERT, Kind.I32, x.args[0]), b.convert(Op.CONVERT, Kind.I32, x.args[1]));
    }

    private static boolean isFreeToTruncate(Value wide) {
        return wide.isConstant() || isWidened(wide) || wide.op == Op.ZERO_EXTEND;
    }

    private static boolean isWidened(Value value) {
        return value.op == Op.CONVERT && value.type.kind == Kind.I64 && value.args[0].type.kind == Kind.I32;
    }

    private static boolean isInt(Value wide) {
        return isWidened(wide) || (wide.isConstant() && wide.imm == (int) wide.imm);
    }

    @Nullable
    Value compare(Op op, Value x, Value y) {
        Type result = x.type.withKind(Kind.BOOL);
        if (x == y) return b.constant(result, op == Op.EQ || op == Op.LE ? 1 : 0);
        if (op == Op.BELOW && y.isConstant(0)) return b.constant(result, 0);
        if (x.type.kind == Kind.I64 && isInt(x) && isInt(y)) {
            return b.op(op, b.convert(Op.CONVERT, Kind.I32, x), b.convert(Op.CONVERT, Kind.I32, y));
        }
        if (op != Op.EQ && op != Op.NE) return null;
        if (baseOf(x) == baseOf(y)) return b.constant(result, (offsetOf(x) == offsetOf(y)) == (op == Op.EQ) ? 1 : 0);
        if (!y.isConstant(0)) return null;
        if (x.op == Op.SUB || x.op == Op.XOR) return b.op(op, x.args[0], x.args[1]);
        // A remainder by a power of two is zero when the low bits are, whatever the sign.
        boolean testsLowBits = hasConstant(x, Op.REM) && x.args[1].imm > 0 && Long.bitCount(x.args[1].imm) == 1;
        return testsLowBits ? b.op(op, b.op(Op.AND, x.args[0], x.args[1].imm - 1), y) : null;
    }
}
