package dev.culebra.math;

/** The layout of a double, and the error of an addition. */
final class Doubles {
    static final long SIGN = Long.MIN_VALUE;
    static final long FRACTION = (1L << 52) - 1;
    static final long ONE = 0x3ffL << 52;

    /**
     * Adding this rounds a number below 2^51 to an integer, and leaves that integer in the sum's low bits. It stands in
     * for casts between double and long, which AVX2 lacks.
     */
    static final double ROUNDER = 0x1.8p52;

    private Doubles() {}

    static long bits(double x) {
        return Double.doubleToRawLongBits(x);
    }

    static double fromBits(long bits) {
        return Double.longBitsToDouble(bits);
    }

    /** Gives the value of an integer from 0 to 2^51, plus {@link #ROUNDER}. */
    static double plusRounder(long integer) {
        return fromBits(integer | bits(ROUNDER));
    }

    /** Negates {@code x} if {@code sign} is negative. */
    static double flipSign(double x, long sign) {
        return fromBits(bits(x) ^ (sign & SIGN));
    }

    /** Gives exactly what {@code large + small} loses in rounding. {@code large} is zero or has the larger exponent. */
    static double sumError(double large, double small) {
        return (large - (large + small)) + small;
    }

    /** Gives exactly what {@code a + b} loses in rounding, whichever is larger. */
    static double unorderedSumError(double a, double b) {
        double keptOfB = (a + b) - a;
        return (a - ((a + b) - keptOfB)) + (b - keptOfB);
    }

    /**
     * Gives what {@code fma(a, b, c)} loses in rounding, where {@code c} is zero or within a factor of two of the
     * result.
     */
    static double fmaError(double a, double b, double c) {
        return Math.fma(a, b, c - Math.fma(a, b, c));
    }
}
