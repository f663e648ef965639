package dev.culebra.x86.legalize;

import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;

/** Rewrites the ops that have no instruction or short sequence in terms of those that do; at worst, lane by lane. */
public final class Legalizer extends Copier {
    private static final long LOW_HALF = 0xFFFF_FFFFL;
    /** This holds the bits of 2^52: adding it to a small whole number leaves that number in the low bits. */
    private static final long TWO_52 = 0x4330_0000_0000_0000L;

    private final boolean hasEvex;
    private final LaneByLane lanes = new LaneByLane(b);
    private final Unmasking unmasking = new Unmasking(b, lanes);

    private Legalizer(Function source, boolean hasEvex) {
        super(source);
        this.hasEvex = hasEvex;
    }

    public static Function legalize(Function function, boolean hasEvex) {
        for (Block block : function.blocks()) {
            for (Value value : block.body())
                if (!isLegal(value, hasEvex)) return new Legalizer(function, hasEvex).run();
        }
        return function;
    }

    private static boolean isLegal(Value value, boolean hasEvex) {
        Type type = value.type;
        return switch (value.op) {
            case LOAD, STORE -> isLegalAccess(value, hasEvex);
            case REDUCE -> false;
            case REM, TRAILING_ZEROS, COMPRESS_BITS, EXPAND_BITS -> !type.isVector();
            case DIV, MUL_HIGH, MUL_HIGH_UNSIGNED -> !type.isVector() || type.kind != Kind.I64;
            case LEADING_ZEROS -> !type.isVector() || hasEvex;
            case CONVERT -> {
                Kind from = value.args[0].type.kind;
                boolean hasLong = (from == Kind.I64 && type.isFloat()) || (from.isFloat() && type.kind == Kind.I64);
                yield !type.isVector() || !hasLong || hasEvex;
            }
            default -> true;
        };
    }

    private static boolean isLegalAccess(Value value, boolean hasEvex) {
        boolean isNarrow = value.access().element().bytes < 4;
        boolean isMasked = value.mask() != null;
        if (!value.data().type.isVector()) return !isMasked;
        if (!value.index().type.isVector()) return hasEvex || !isMasked || !isNarrow;
        return value.op == Op.LOAD ? !isMasked || !isNarrow : hasEvex && !isNarrow;
    }

    @Override
    protected void copyValue(Value old) {
        if (isLegal(old, hasEvex)) {
            super.copyValue(old);
            return;
        }
        Value[] args = mapAll(old.args);
        if (old.op != Op.STORE) bind(old, expand(old, args));
        else if (old.mask() == null) lanes.store(old.access(), args[0], args[1], args[2], null);
        else unmasking.store(old.access(), args[0], args[1], args[2], args[3]);
    }

    private Value expand(Value old, Value[] args) {
        Value x = args[0];
        Value y = args[args.length - 1];
        Type type = old.type;
        return switch (old.op) {
            case LOAD -> unmasking.load(type, old.access(), x, args[1], y);
            case REDUCE -> type.isBool() ? reduceMask(old.reduction(), x) : lanes.reduce(old.reduction(), x);
            case REM ->
                type.kind == Kind.I64
                        ? lanes.apply(Op.REM, type, args)
                        : b.op(Op.SUB, x, b.op(Op.MUL, b.op(Op.DIV, x, y), y));
            case MUL_HIGH_UNSIGNED -> multiplyHighUnsigned(x, y);
            case MUL_HIGH -> {
                // A negative factor, read as unsigned, is 2^64 too large.
                Value excess = b.op(Op.ADD, b.op(Op.AND, b.op(Op.SHR, x, 63), y), b.op(Op.AND, b.op(Op.SHR, y, 63), x));
                yield b.op(Op.SUB, multiplyHighUnsigned(x, y), excess);
            }
            case TRAILING_ZEROS -> {
                Value below = b.op(Op.AND, b.op(Op.NOT, x), b.op(Op.ADD, x, -1));
                yield hasEvex
                        ? b.op(Op.SUB, b.constant(type, type.kind.bits), b.op(Op.LEADING_ZEROS, below))
                        : b.op(Op.BIT_COUNT, below);
            }
            case LEADING_ZEROS -> {
                for (int shift = 1; shift < type.kind.bits; shift *= 2) x = b.op(Op.OR, x, b.op(Op.USHR, x, shift));
                yield b.op(Op.BIT_COUNT, b.op(Op.NOT, x));
            }
            case CONVERT -> convert(type, x);
            default -> lanes.apply(old.op, type, args);
        };
    }

    private Value reduceMask(Op op, Value mask) {
        if (op == Op.OR) return b.emit(Op.ANY, Type.BOOL, mask);
        if (op == Op.AND) return b.op(Op.NOT, b.emit(Op.ANY, Type.BOOL, b.op(Op.NOT, mask)));
        return b.op(Op.NE, b.op(Op.AND, b.op(Op.BIT_COUNT, b.emit(Op.MASK_BITS, Type.I32, mask)), 1), 0);
    }

    /** Emits the high half of a product by long multiplication, with 32-bit digits. */
    private Value multiplyHighUnsigned(Value x, Value y) {
        Value xLow = b.op(Op.AND, x, LOW_HALF);
        Value yLow = b.op(Op.AND, y, LOW_HALF);
        Value xHigh = b.op(Op.USHR, x, 32);
        Value yHigh = b.op(Op.USHR, y, 32);
        Value first = b.op(Op.ADD, b.op(Op.MUL, xHigh, yLow), b.op(Op.USHR, b.op(Op.MUL, xLow, yLow), 32));
        Value second = b.op(Op.ADD, b.op(Op.MUL, xLow, yHigh), b.op(Op.AND, first, LOW_HALF));
        Value carries = b.op(Op.ADD, b.op(Op.USHR, first, 32), b.op(Op.USHR, second, 32));
        return b.op(Op.ADD, b.op(Op.MUL, xHigh, yHigh), carries);
    }

    // Conversions between longs and floats

    private Value convert(Type to, Value x) {
        if (to.kind == Kind.F32) return lanes.apply(Op.CONVERT, to, x);
        if (to.kind == Kind.F64) return longsToDoubles(x);
        return doublesToLongs(b.convert(Op.CONVERT, Kind.F64, x));
    }

    /** Each half becomes the low bits of a double's fraction. The subtraction is exact, so the sum rounds just once. */
    private Value longsToDoubles(Value x) {
        Value low = asDouble(b.op(Op.OR, b.op(Op.AND, x, LOW_HALF), TWO_52));
        Value high = asDouble(b.op(Op.XOR, b.op(Op.USHR, x, 32), Double.doubleToRawLongBits(0x1p84 + 0x1p63)));
        return b.op(Op.ADD, withDouble(Op.SUB, high, 0x1p84 + 0x1p63 + 0x1p52), low);
    }

    private Value doublesToLongs(Value x) {
        Value magnitude = b.op(Op.FLOOR, b.op(Op.ABS, x));
        Value sign = b.op(Op.SHR, asLong(x), 63);
        Value isLarge = b.op(Op.NOT, withDouble(Op.LT, magnitude, 0x1p52));
        Diamond anyLarge = new Diamond(b, b.emit(Op.ANY, Type.BOOL, isLarge));
        if (anyLarge.enterThen()) anyLarge.give(anyToLongs(x, magnitude, sign));
        if (anyLarge.enterElse()) {
            anyLarge.give(withSign(b.op(Op.XOR, asLong(withDouble(Op.ADD, magnitude, 0x1p52)), TWO_52), sign));
        }
        return anyLarge.join()[0];
    }

    private Value withSign(Value whole, Value sign) {
        return b.op(Op.SUB, b.op(Op.XOR, whole, sign), sign);
    }

    /** Splits the magnitude into two whole numbers below 2^32, and reads each from the fraction of a double. */
    private Value anyToLongs(Value x, Value magnitude, Value sign) {
        Value high = b.op(Op.FLOOR, withDouble(Op.MUL, magnitude, 0x1p-32));
        Value low = b.op(Op.SUB, magnitude, withDouble(Op.MUL, high, 0x1p32));
        Value highBits = b.op(Op.SHL, asLong(withDouble(Op.ADD, high, 0x1p52)), 32);
        Value whole = b.op(Op.OR, highBits, b.op(Op.AND, asLong(withDouble(Op.ADD, low, 0x1p52)), LOW_HALF));
        Value limit = b.op(Op.SELECT, b.op(Op.EQ, x, x), b.op(Op.XOR, sign, Long.MAX_VALUE), b.constant(sign.type, 0));
        return b.op(Op.SELECT, withDouble(Op.LT, magnitude, 0x1p63), withSign(whole, sign), limit);
    }

    private Value withDouble(Op op, Value x, double constant) {
        return b.op(op, x, Double.doubleToRawLongBits(constant));
    }

    private Value asDouble(Value bits) {
        return b.convert(Op.BITCAST, Kind.F64, bits);
    }

    private Value asLong(Value x) {
        return b.convert(Op.BITCAST, Kind.I64, x);
    }
}
