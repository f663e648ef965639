package dev.culebra.math;

import static dev.culebra.math.Coefficients.LN_STEP_HIGH;
import static dev.culebra.math.Coefficients.LN_STEP_LOW;
import static dev.culebra.math.Coefficients.LOG;
import static dev.culebra.math.Coefficients.LOG10_E_HIGH;
import static dev.culebra.math.Coefficients.LOG10_E_LOW;
import static dev.culebra.math.Coefficients.LOG10_HIGH;
import static dev.culebra.math.Coefficients.LOG10_LOW;
import static dev.culebra.math.Coefficients.LOG10_STEP_HIGH;
import static dev.culebra.math.Coefficients.LOG10_STEP_LOW;
import static dev.culebra.math.Coefficients.LOG_HIGH;
import static dev.culebra.math.Coefficients.LOG_LOW;
import static dev.culebra.math.Coefficients.LOG_RECIPROCAL;
import static dev.culebra.math.Doubles.bits;
import static dev.culebra.math.Doubles.fromBits;
import static java.lang.Math.copySign;
import static java.lang.Math.fma;

/**
 * log, log10 and log1p, and the reduction that pow shares.
 *
 * <p>The exponent and top four fraction bits of x count <i>steps</i> from 1, sixteen to a doubling. Each step of the
 * significand m has a reciprocal c so short that r = m c - 1 is exact, and |r| is at most 0.034:
 *
 * <pre>
 * log x  = log(2^e / c)     + log(1 + r)
 * log 10 = log(8 / (51/64)) + log(1 - 1/256)
 * </pre>
 *
 * The first term is steps ln(2)/16 plus a table entry, as an exact high part and a low part. The second is a
 * polynomial. In the step around 1 the first term is zero, so nothing cancels.
 */
@SuppressWarnings("ShortCircuitBoolean") // & and | compile to no branch
final class Logarithm {
    /**
     * This is how far each step begins below its sixteenth, in bits: just under half a step. With exactly half, log(1 +
     * r) could have a larger exponent than the result in the steps beside 1, and its rounding would cost a whole ulp.
     */
    static final long STEP_OFFSET = 0x7d8L << 36;

    /** This is what {@link #steps} subtracts for a positive normal number. */
    static final double ORIGIN = Doubles.ROUNDER + 16 * Double.MAX_EXPONENT;

    /** This factor makes a subnormal number normal. */
    static final double NORMALISER = 0x1p52;

    private Logarithm() {}

    static double log(double x) {
        double origin = ORIGIN;
        if (isUnusual(x)) {
            origin = unusualOrigin(x);
            x *= NORMALISER;
        }
        double steps = steps(x, origin);
        return high(x, steps) + logOfOnePlus(remainder(x), low(x, steps));
    }

    static double log10(double x) {
        double origin = ORIGIN;
        if (isUnusual(x)) {
            origin = unusualOrigin(x);
            x *= NORMALISER;
        }
        double steps = steps(x, origin);
        double r = remainder(x);
        double high = fma(steps, LOG10_STEP_HIGH, LOG10_HIGH[index(x)]);
        double low = fma(r, LOG10_E_LOW, fma(steps, LOG10_STEP_LOW, LOG10_LOW[index(x)]));
        return high + fma(r, LOG10_E_HIGH, fma(r * r * LOG10_E_HIGH, Polynomials.degree7(r, LOG), low));
    }

    static double log1p(double x) {
        double sum = 1 + x;
        double steps = steps(sum, ORIGIN);
        // In the step around 1, x is itself the remainder. Elsewhere log(sum + lost) = log(sum) + lost / sum.
        double r = steps == 0 ? x : remainder(sum);
        double lost = steps == 0 ? 0 : x - (sum - 1);
        double result = high(sum, steps) + logOfOnePlus(r, low(sum, steps) + lost / sum);
        if (isUnusual(sum)) return -unusualOrigin(sum);
        return copySign(result, x);
    }

    /** Tells whether {@code x} is anything but a positive normal number. */
    static boolean isUnusual(double x) {
        return !(x >= Double.MIN_NORMAL & x <= Double.MAX_VALUE);
    }

    /**
     * Gives the origin for an unusual {@code x} that is then multiplied by {@link #NORMALISER}. Where the logarithm is
     * not finite, this is its negative, and so carries it through the ordinary arithmetic to the result.
     */
    @Unusual
    static double unusualOrigin(double x) {
        double origin = x > 1 ? Double.NEGATIVE_INFINITY : ORIGIN + 16 * 52;
        origin = x == 0 ? Double.POSITIVE_INFINITY : origin;
        return x >= 0 ? origin : Double.NaN;
    }

    static double steps(double x, double origin) {
        return Doubles.plusRounder(biasedSteps(x)) - origin;
    }

    static double remainder(double x) {
        long fraction = (bits(x) + STEP_OFFSET) & Doubles.FRACTION;
        double significand = fromBits(fraction + (Doubles.ONE - STEP_OFFSET));
        return fma(significand, LOG_RECIPROCAL[index(x)], -1);
    }

    static double high(double x, double steps) {
        return fma(steps, LN_STEP_HIGH, LOG_HIGH[index(x)]);
    }

    static double low(double x, double steps) {
        return fma(steps, LN_STEP_LOW, LOG_LOW[index(x)]);
    }

    private static double logOfOnePlus(double r, double addend) {
        return r + fma(r * r, Polynomials.degree7(r, LOG), addend);
    }

    private static long biasedSteps(double x) {
        return (bits(x) + STEP_OFFSET) >>> 48;
    }

    private static int index(double x) {
        return (int) biasedSteps(x) & 15;
    }
}
