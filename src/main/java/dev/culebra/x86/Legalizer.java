package dev.culebra.x86;

import static dev.culebra.x86.Code.isWide;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Element;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** Rewrites the ops that have no instruction or short sequence in terms of those that do; at worst, lane by lane. */
final class Legalizer extends Copier {
    private static final long LOW_HALF = 0xFFFF_FFFFL;
    /** The bits of 2^52: adding it to a small whole number leaves that number in the low bits. */
    private static final long TWO_52 = 0x4330_0000_0000_0000L;

    private static final int VECTOR_BYTES = 64;

    private final boolean hasEvex;
    private @Nullable Value scratch;

    private Legalizer(Function source, boolean hasEvex) {
        super(source);
        this.hasEvex = hasEvex;
    }

    static Function legalize(Function function, boolean hasEvex) {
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
        if (old.op == Op.STORE) storeByLane(old.access(), args, old.mask() == null ? null : args[3]);
        else bind(old, expand(old, args));
    }

    private Value expand(Value old, Value[] args) {
        Value x = args[0];
        Value y = args[args.length - 1];
        Type type = old.type;
        return switch (old.op) {
            case LOAD -> loadByLane(type, old.access(), args, y);
            case REDUCE -> type.isBool() ? reduceMask(old.reduction(), x) : reduce(old.reduction(), x);
            case REM ->
                isWide(type) ? byLane(Op.REM, type, args) : b.op(Op.SUB, x, b.op(Op.MUL, b.op(Op.DIV, x, y), y));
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
            default -> byLane(old.op, type, args);
        };
    }

    private Value reduce(Op op, Value vector) {
        for (int half = vector.type.lanes / 2; half > 0; half /= 2) {
            Type type = vector.type.withLanes(Math.max(4, half));
            vector = b.op(op, lanesFrom(vector, type, 0), lanesFrom(vector, type, half));
        }
        return b.emit(Op.EXTRACT, vector.type.scalar(), 0, null, vector);
    }

    private Value lanesFrom(Value vector, Type type, int first) {
        if (first == 0 && type == vector.type) return vector;
        int[] lanes = new int[type.lanes];
        for (int k = 0; k < lanes.length; k++) lanes[k] = k ^ first;
        return b.emit(Op.SHUFFLE, type, 0, lanes, vector, vector);
    }

    private Value reduceMask(Op op, Value mask) {
        if (op == Op.OR) return b.emit(Op.ANY, Type.BOOL, mask);
        if (op == Op.AND) return b.op(Op.NOT, b.emit(Op.ANY, Type.BOOL, b.op(Op.NOT, mask)));
        return b.op(Op.NE, b.op(Op.AND, b.op(Op.BIT_COUNT, b.emit(Op.MASK_BITS, Type.I32, mask)), 1), 0);
    }

    /** Long multiplication, with 32-bit digits. */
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
        if (to.kind == Kind.F32) return byLane(Op.CONVERT, to, new Value[] {x});
        if (to.kind == Kind.F64) return longsToDoubles(x);
        return doublesToLongs(b.convert(Op.CONVERT, Kind.F64, x));
    }

    /** Each half becomes the low bits of a double's fraction. The subtraction is exact, so the sum rounds just once. */
    private Value longsToDoubles(Value x) {
        Value low = asDouble(b.op(Op.OR, b.op(Op.AND, x, LOW_HALF), TWO_52));
        Value high = asDouble(b.op(Op.XOR, b.op(Op.USHR, x, 32), Double.doubleToRawLongBits(0x1p84 + 0x1p63)));
        return b.op(Op.ADD, withDouble(Op.SUB, high, 0x1p84 + 0x1p63 + 0x1p52), low);
    }

    /** Splits the magnitude into two whole numbers below 2^32, and reads each from the fraction of a double. */
    private Value doublesToLongs(Value x) {
        Value magnitude = b.op(Op.FLOOR, b.op(Op.ABS, x));
        Value high = b.op(Op.FLOOR, withDouble(Op.MUL, magnitude, 0x1p-32));
        Value low = b.op(Op.SUB, magnitude, withDouble(Op.MUL, high, 0x1p32));
        Value highBits = b.op(Op.SHL, asLong(withDouble(Op.ADD, high, 0x1p52)), 32);
        Value whole = b.op(Op.OR, highBits, b.op(Op.AND, asLong(withDouble(Op.ADD, low, 0x1p52)), LOW_HALF));
        Value sign = b.op(Op.SHR, asLong(x), 63);
        Value signed = b.op(Op.SUB, b.op(Op.XOR, whole, sign), sign);
        Value limit = b.op(Op.SELECT, b.op(Op.EQ, x, x), b.op(Op.XOR, sign, Long.MAX_VALUE), b.constant(sign.type, 0));
        return b.op(Op.SELECT, withDouble(Op.LT, magnitude, 0x1p63), signed, limit);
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

    // Lane by lane, through memory

    private Value byLane(Op op, Type type, Value[] args) {
        for (int n = 0; n < args.length; n++) takeApart(args[n], n);
        for (int k = 0; k < type.lanes; k++) {
            Value[] lanes = new Value[args.length];
            for (int n = 0; n < args.length; n++) lanes[n] = lane(args[n], n, k);
            setLane(k, b.emit(op, type.scalar(), lanes));
        }
        return putTogether(type);
    }

    private Value loadByLane(Type type, Access access, Value[] args, Value mask) {
        Value bits = maskBits(mask);
        Access plain = new Access(access.element(), access.region(), 1, 0);
        takeApart(args[1], 0);
        Value zero = b.constant(type, 0);
        if (!type.isVector())
            return b.op(Op.SELECT, mask, b.load(plain, laneAddress(access, args, bits, 0), b.i32(0)), zero);
        for (int k = 0; k < type.lanes; k++) setLane(k, b.load(plain, laneAddress(access, args, bits, k), b.i32(0)));
        return b.op(Op.SELECT, mask, putTogether(type), zero);
    }

    private void storeByLane(Access access, Value[] args, @Nullable Value mask) {
        Value bits = mask == null ? null : maskBits(mask);
        Access plain = new Access(access.element(), access.region(), 1, 0);
        takeApart(args[1], 0);
        takeApart(args[2], 1);
        for (int k = 0; k < args[2].type.lanes; k++) {
            if (bits == null) b.store(access, args[0], lane(args[1], 0, k), lane(args[2], 1, k));
            else b.store(plain, laneAddress(access, args, bits, k), b.i32(0), lane(args[2], 1, k));
        }
    }

    private Value maskBits(Value mask) {
        return mask.type.isVector() ? b.emit(Op.MASK_BITS, Type.I32, mask) : b.op(Op.SELECT, mask, b.i32(1), b.i32(0));
    }

    /** A lane outside the mask is sent to a harmless place, which needs no branch. */
    private Value laneAddress(Access access, Value[] args, Value maskBits, int k) {
        Value start = args[0].type == Type.I32 ? b.emit(Op.BASE, Type.I64, args[0]) : args[0];
        Value index = b.convert(Op.CONVERT, Kind.I64, lane(args[1], 0, k));
        Value offset = b.op(Op.SHL, index, Integer.numberOfTrailingZeros(access.scale()));
        long step = args[1].type.isVector() ? 0 : (long) k * access.element().bytes;
        Value address = b.op(Op.ADD, b.op(Op.ADD, start, offset), access.displacement() + step);
        return b.op(Op.SELECT, b.op(Op.NE, b.op(Op.AND, maskBits, 1 << k), 0), address, scratch());
    }

    /** The harmless place, then room for two vectors to be taken apart and one to be put together. */
    private Value scratch() {
        if (scratch == null) scratch = b.emit(Op.LOCAL, Type.I64, 4 * VECTOR_BYTES, null);
        return scratch;
    }

    private static Access room(Type type, int number) {
        return Access.indexed(Element.of(type.kind), Region.PRIVATE).plus((1 + number) * VECTOR_BYTES);
    }

    private void takeApart(Value value, int room) {
        if (value.type.isVector() && !value.isConstant()) b.store(room(value.type, room), scratch(), b.i32(0), value);
    }

    private Value lane(Value value, int room, int k) {
        if (value.isConstant()) return b.constant(value.type.scalar(), value.imm);
        return value.type.isVector() ? b.load(room(value.type, room), scratch(), b.i32(k)) : value;
    }

    private void setLane(int k, Value value) {
        b.store(room(value.type, 2), scratch(), b.i32(k), value);
    }

    private Value putTogether(Type type) {
        return b.emit(Op.LOAD, type, 0, room(type, 2), scratch(), b.i32(0));
    }
}
