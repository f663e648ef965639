package dev.culebra.opt;

import dev.culebra.analysis.Interval;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.math.BigInteger;

/**
 * Integer division by a constant, as multiplication (Granlund and Montgomery, 1994). With {@code m = ceil(2^p / d)},
 * the quotient is {@code x * m >> p} for every x whose size, times m's rounding error, is below {@code 2^p}. So the
 * smaller the dividend is known to be, the smaller m is. Best is a product that fits its lane: vectors have no cheap
 * high multiply.
 */
final class Division {
    /** {@code factor / 2^shift} stands for the reciprocal. */
    private record Reciprocal(BigInteger factor, int shift) {}

    private Division() {}

    static Value remainder(Builder b, Value x, Interval range, long divisor) {
        if (range.low() >= 0 && Long.bitCount(Math.abs(divisor)) == 1) return b.op(Op.AND, x, Math.abs(divisor) - 1);
        return b.op(Op.SUB, x, b.op(Op.MUL, quotient(b, x, range, divisor), divisor));
    }

    /** Emits the quotient by a divisor that is not 0, 1 or -1. */
    static Value quotient(Builder b, Value x, Interval range, long divisor) {
        long size = Math.abs(divisor);
        Value quotient;
        if (Long.bitCount(size) == 1) quotient = byPowerOfTwo(b, x, range, Long.numberOfTrailingZeros(size));
        else quotient = range.low() >= 0 ? ofNatural(b, x, range.high(), size) : ofAny(b, x, range, size);
        return divisor < 0 ? b.op(Op.NEG, quotient) : quotient;
    }

    /** Divides by a shift. That rounds down, so a negative dividend is first raised by one less than the divisor. */
    private static Value byPowerOfTwo(Builder b, Value x, Interval range, int exponent) {
        if (range.low() >= 0) return b.op(Op.USHR, x, exponent);
        int bits = x.type.kind.bits;
        Value bias = b.op(Op.USHR, exponent == 1 ? x : b.op(Op.SHR, x, bits - 1), bits - exponent);
        return b.op(Op.SHR, b.op(Op.ADD, x, bias), exponent);
    }

    private static Value ofNatural(Builder b, Value x, long most, long divisor) {
        int bits = x.type.kind.bits;
        int twos = Long.numberOfTrailingZeros(divisor);
        for (int early : new int[] {0, twos}) {
            BigInteger largest = BigInteger.valueOf(most >> early);
            Reciprocal small = reciprocal(divisor >> early, largest, 0);
            if (small.factor.multiply(largest).bitLength() > bits || small.shift >= bits) continue;
            return b.op(Op.USHR, b.op(Op.MUL, b.op(Op.USHR, x, early), small.factor.longValue()), small.shift);
        }
        Reciprocal wide = reciprocal(divisor, BigInteger.valueOf(most), bits);
        return b.op(Op.USHR, b.op(Op.MUL_HIGH_UNSIGNED, x, wide.factor.longValue()), wide.shift - bits);
    }

    /** Divides a number that may be negative. The product rounds down, so a negative dividend gets one added. */
    private static Value ofAny(Builder b, Value x, Interval range, long divisor) {
        int bits = x.type.kind.bits;
        BigInteger largest = BigInteger.valueOf(range.low()).negate().max(BigInteger.valueOf(range.high()));
        Reciprocal small = reciprocal(divisor, largest, 0);
        Value floor;
        if (small.factor.multiply(largest).bitLength() < bits && small.shift < bits) {
            floor = b.op(Op.SHR, b.op(Op.MUL, x, small.factor.longValue()), small.shift);
        } else {
            Reciprocal wide = reciprocal(divisor, largest, bits);
            Value high = b.op(Op.MUL_HIGH, x, wide.factor.longValue());
            // A factor with its top bit set was taken as negative, which left out one x.
            floor = b.op(Op.SHR, wide.factor.bitLength() == bits ? b.op(Op.ADD, high, x) : high, wide.shift - bits);
        }
        return b.op(Op.ADD, floor, b.op(Op.USHR, x, bits - 1));
    }

    /**
     * Finds the reciprocal with the least shift that is exact up to {@code largest}. The divisor is no power of two.
     */
    private static Reciprocal reciprocal(long divisor, BigInteger largest, int leastShift) {
        BigInteger d = BigInteger.valueOf(divisor);
        for (int shift = Math.max(leastShift, largest.bitLength()); ; shift++) {
            BigInteger[] parts = BigInteger.ONE.shiftLeft(shift).divideAndRemainder(d);
            BigInteger error = d.subtract(parts[1]);
            if (error.multiply(largest).bitLength() <= shift)
                return new Reciprocal(parts[0].add(BigInteger.ONE), shift);
        }
    }
}
