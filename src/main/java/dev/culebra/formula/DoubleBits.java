package dev.culebra.formula;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;

/** Emits the functions of {@link Math} that work on a double's sign, exponent and fraction. None has a branch. */
final class DoubleBits {
    private static final int FRACTION_WIDTH = Double.PRECISION - 1;
    private static final long EXPONENT_BITS = 0x7FFL << FRACTION_WIDTH;
    /** A scale this large takes every double out of range. */
    private static final int MAX_SCALE = 2200;
    /** A double holds two to this power, and three such steps make more than {@link #MAX_SCALE}. */
    private static final int SCALE_STEP = 1000;

    private final Builder b;

    DoubleBits(Builder builder) {
        this.b = builder;
    }

    Value bits(Value x) {
        return b.convert(Op.BITCAST, Kind.I64, x);
    }

    Value fromBits(Value bits) {
        return b.convert(Op.BITCAST, Kind.F64, bits);
    }

    /** Gives the sign of x to a magnitude, whose own sign bit must be clear. */
    Value withSignOf(Value x, Value magnitude) {
        return fromBits(b.op(Op.OR, bits(magnitude), b.op(Op.AND, bits(x), Long.MIN_VALUE)));
    }

    Value exponent(Value x) {
        Value biased = b.op(Op.USHR, b.op(Op.AND, bits(x), EXPONENT_BITS), FRACTION_WIDTH);
        Value exponent = b.op(Op.SUB, b.convert(Op.CONVERT, Kind.I32, biased), Double.MAX_EXPONENT);
        return b.convert(Op.CONVERT, Kind.F64, exponent);
    }

    Value ulp(Value x) {
        Value leadingBit = fromBits(b.op(Op.AND, bits(x), EXPONENT_BITS));
        Value ulp = b.op(Op.MUL, b.op(Op.MAX, leadingBit, b.f64(Double.MIN_NORMAL)), b.f64(Math.ulp(1.0)));
        return b.op(Op.SELECT, b.op(Op.EQ, x, x), ulp, x);
    }

    /** A double's bits count upwards with its magnitude, so its neighbour is one away. Adding 0.0 removes a -0.0. */
    Value nextUp(Value x) {
        Value bits = bits(b.op(Op.ADD, x, b.f64(0)));
        Value step = b.op(Op.OR, b.op(Op.SHR, bits, Long.SIZE - 1), 1);
        return b.op(Op.SELECT, b.op(Op.LT, x, b.f64(Double.POSITIVE_INFINITY)), fromBits(b.op(Op.ADD, bits, step)), x);
    }

    Value nextDown(Value x) {
        return b.op(Op.NEG, nextUp(b.op(Op.NEG, x)));
    }

    Value nextAfter(Value x, Value towards) {
        Value unmoved = b.op(Op.SELECT, b.op(Op.EQ, x, towards), towards, b.f64(Double.NaN));
        Value notUp = b.op(Op.SELECT, b.op(Op.LT, towards, x), nextDown(x), unmoved);
        return b.op(Op.SELECT, b.op(Op.LT, x, towards), nextUp(x), notUp);
    }

    /**
     * Scales in three multiplications, the smallest first. That rounds only once: if an earlier product is rounded, a
     * full step follows and makes the result zero anyway.
     */
    Value scalb(Value x, Value scale) {
        Value whole = clamp(b.convert(Op.CONVERT, Kind.I32, scale), MAX_SCALE);
        Value steps = b.op(Op.DIV, whole, SCALE_STEP);
        Value lastStep = clamp(steps, 1);
        Value scaled = timesPowerOfTwo(x, b.op(Op.SUB, whole, b.op(Op.MUL, steps, SCALE_STEP)));
        scaled = timesPowerOfTwo(scaled, b.op(Op.MUL, b.op(Op.SUB, steps, lastStep), SCALE_STEP));
        return timesPowerOfTwo(scaled, b.op(Op.MUL, lastStep, SCALE_STEP));
    }

    private Value clamp(Value number, int limit) {
        return b.op(Op.MIN, b.op(Op.MAX, number, -limit), limit);
    }

    private Value timesPowerOfTwo(Value x, Value exponent) {
        Value biased = b.convert(Op.ZERO_EXTEND, Kind.I64, b.op(Op.ADD, exponent, Double.MAX_EXPONENT));
        return b.op(Op.MUL, x, fromBits(b.op(Op.SHL, biased, FRACTION_WIDTH)));
    }
}
