package dev.culebra.math;

import static dev.culebra.math.Coefficients.EXP;
import static dev.culebra.math.Coefficients.EXPM1;
import static dev.culebra.math.Coefficients.EXP_SCALE;
import static dev.culebra.math.Coefficients.EXP_SCALE_ERROR;
import static dev.culebra.math.Coefficients.LN_STEP_HIGH;
import static dev.culebra.math.Coefficients.LN_STEP_LOW;
import static dev.culebra.math.Coefficients.STEPS_PER_LN;
import static dev.culebra.math.Doubles.ROUNDER;
import static dev.culebra.math.Doubles.bits;
import static dev.culebra.math.Doubles.fmaError;
import static dev.culebra.math.Doubles.fromBits;
import static dev.culebra.math.Doubles.unorderedSumError;
import static java.lang.Math.abs;
import static java.lang.Math.copySign;
import static java.lang.Math.fma;

/**
 * exp and expm1, and the parts of them that pow and the hyperbolic functions share.
 *
 * <p>A <i>step</i> is a factor of 2^(1/16). With k the nearest whole number of steps, x = k ln(2)/16 + r, and
 *
 * <pre>
 * e^x = scale (1 + growth)      scale = 2^(k/16), from a table      growth = e^r - 1, a polynomial
 * e^1 = 2^(23/16) (1 + 0.0036)
 * </pre>
 *
 * The table's rounding error is added to r, so only the last operation makes an error near half an ulp. The polynomial
 * errs low at its upper end and high at its lower end, so the result never falls where k changes.
 */
final class Exponential {
    /** Within this of zero, scale and result are normal numbers. */
    static final double ORDINARY = 708;

    private Exponential() {}

    static double exp(double x) {
        double growth = growth(x, remainderLow(x));
        if (abs(x) > ORDINARY) return extreme(x, scaleBits(x), growth);
        return grow(scaleBits(x), growth);
    }

    static double expm1(double x) {
        double bounded = -40 > x ? -40 : x; // from here down the result is -1
        double result = ordinaryExpm1(bounded);
        if (x > ORDINARY) return extreme(x, scaleBits(bounded), preciseGrowth(bounded));
        return copySign(result, x);
    }

    /** Sums (scale - 1) + scale r + the rest. The first two may cancel, so their rounding errors are kept. */
    static double ordinaryExpm1(double x) {
        double scale = fromBits(scaleBits(x));
        double r = remainderHigh(x);
        double lost = fmaError(scale, r, scale - 1) + unorderedSumError(scale, -1);
        return fma(scale, r, scale - 1) + fma(scale, growthLow(x), lost);
    }

    /** Gives the scale's bits. Beyond {@link #ORDINARY} the exponent wraps around, which {@link #extreme} undoes. */
    static long scaleBits(double x) {
        long steps = bits(roundedSteps(x));
        return EXP_SCALE[(int) steps & 15] + (steps << 48);
    }

    /** Gives the scale's bits for e^x / 2, which is finite a little further than e^x. */
    static long halfScaleBits(double x) {
        return scaleBits(x) - (1L << 52);
    }

    /** Gives the bulk of r, with no rounding error. */
    static double remainderHigh(double x) {
        return fma(roundedSteps(x) - ROUNDER, -LN_STEP_HIGH, x);
    }

    static double remainderLow(double x) {
        double steps = roundedSteps(x);
        return fma(steps - ROUNDER, -LN_STEP_LOW, EXP_SCALE_ERROR[(int) bits(steps) & 15]);
    }

    static double growth(double x, double remainderLow) {
        double r = remainderHigh(x) + remainderLow;
        return fma(r * r, Polynomials.degree4(r, EXP), r);
    }

    /** Gives the growth less {@link #remainderHigh}, precise enough for a result as small as r. */
    static double growthLow(double x) {
        double low = remainderLow(x);
        double r = remainderHigh(x) + low;
        return fma(r * r, Polynomials.degree5(r, EXPM1), low);
    }

    static double preciseGrowth(double x) {
        return remainderHigh(x) + growthLow(x);
    }

    static double grow(long scaleBits, double growth) {
        double scale = fromBits(scaleBits);
        return fma(scale, growth, scale);
    }

    /** Does what {@link #grow} does, for any result. It needs the argument only {@code roughly}. */
    @Unusual
    static double extreme(double roughly, long scaleBits, double growth) {
        long shift = roughly < 0 ? -64L << 52 : 64L << 52;
        double result = grow(scaleBits - shift, growth) * fromBits(Doubles.ONE + shift);
        double limit = roughly < 0 ? 0 : Double.POSITIVE_INFINITY;
        return abs(roughly) > 748 ? limit : result;
    }

    private static double roundedSteps(double x) {
        return fma(x, STEPS_PER_LN, ROUNDER);
    }
}
