package dev.culebra.math;

import static dev.culebra.math.Coefficients.POW_LOG;
import static dev.culebra.math.Doubles.bits;
import static dev.culebra.math.Doubles.flipSign;
import static dev.culebra.math.Doubles.sumError;
import static java.lang.Math.abs;
import static java.lang.Math.fma;
import static java.lang.Math.rint;

/**
 * pow, as e^(y log |x|).
 *
 * <p>The exponent may reach 745, which magnifies the logarithm's error as many times, so that is carried in two doubles
 * to about 66 bits. It uses {@link Logarithm}'s reduction and then a series that converges faster:
 *
 * <pre>
 * log(1 + r) = s + s^3/12 + s^5/80 + ...      s = r / (1 + r/2)
 * </pre>
 *
 * Before its last rounding the result is within half an ulp, so a power that is a double comes out exactly.
 */
@SuppressWarnings("ShortCircuitBoolean") // & and | compile to no branch
final class Power {
    /** Further than this from 2, a power differs from the square by more than its own error. */
    private static final double NEAR_TWO = 0x1p-40;

    private Power() {}

    static double pow(double x, double y) {
        if (y == 2) return x * x; // with a constant 2, nothing else is compiled

        double base = abs(x);
        double origin = Logarithm.ORIGIN;
        if (Logarithm.isUnusual(base)) {
            origin = Logarithm.unusualOrigin(base);
            base *= Logarithm.NORMALISER;
        }
        double steps = Logarithm.steps(base, origin);
        double r = Logarithm.remainder(base);
        double s = r / fma(r, 0.5, 1);
        double high = Logarithm.high(base, steps);
        double roughLog = high + s;
        double rest = seriesBeyond(s, r, Logarithm.low(base, steps) + sumError(high, s));
        double log = roughLog + rest;

        double exponent = y * log;
        double exponentLow = fma(y, sumError(roughLog, rest), fma(y, log, -exponent));
        long scale = Exponential.scaleBits(exponent);
        double growth = Exponential.growth(exponent, Exponential.remainderLow(exponent) + exponentLow);
        double result = Exponential.grow(scale, growth);
        if (x > 0 & abs(exponent) < Exponential.ORDINARY & abs(y - 2) > NEAR_TWO) return result;
        return withSpecialCases(x, y, Exponential.extreme(y * roughLog, scale, growth));
    }

    /** Gives log(1 + r) - s + addend, which includes what the division that gave s lost. */
    private static double seriesBeyond(double s, double r, double addend) {
        double residual = fma(s, r * -0.5, r - s);
        double slope = fma(s, fma(s, 0.25, -0.5), 1);
        double square = s * s;
        return fma(s * square, Polynomials.degree3(square, POW_LOG), fma(residual, slope, addend));
    }

    private static double withSpecialCases(double x, double y, double magnitude) {
        if (abs(y - 2) <= NEAR_TWO) magnitude = besideSquare(abs(x), y, magnitude);
        boolean whole = rint(y) == y;
        boolean odd = whole & rint(y * 0.5) != y * 0.5;
        double result = odd ? flipSign(magnitude, bits(x)) : magnitude;
        result = !whole & x < 0 & x >= -Double.MAX_VALUE ? Double.NaN : result;
        return y == 0 ? 1 : result;
    }

    /** Keeps a power next to 2 on its own side of the square, which is rounded differently. */
    @Rare
    private static double besideSquare(double base, double y, double power) {
        return (y > 2) == (base > 1) ? Math.max(power, base * base) : Math.min(power, base * base);
    }
}
