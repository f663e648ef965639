package dev.culebra.math;

import static dev.culebra.math.Coefficients.CBRT;
import static dev.culebra.math.Doubles.ROUNDER;
import static dev.culebra.math.Doubles.bits;
import static dev.culebra.math.Doubles.fromBits;
import static java.lang.Math.abs;
import static java.lang.Math.copySign;
import static java.lang.Math.fma;
import static java.lang.Math.sqrt;

/** cbrt and hypot. */
@SuppressWarnings("ShortCircuitBoolean") // & and | compile to no branch
final class Roots {
    /** Four thirds of the upper word of 1.0, lowered so that the guess errs equally each way. */
    private static final double GUESS_BIAS = (1023 * 4 / 3.0 - 0.0662) * 0x1p20;

    private Roots() {}

    static double cbrt(double x) {
        double a = abs(x);
        double factor = 1;
        if (!(a > 0x1p-900 & a <= Double.MAX_VALUE)) { // below, the residual would underflow
            factor = unusualFactor(a);
            a = factor == 0x1p-100 ? a * 0x1p300 : 1;
        }
        return copySign(cubeRoot(a) * factor, x);
    }

    /** Undoes the scaling of a tiny number. Zero, infinity and NaN are their own roots, and multiply that of 1. */
    @Unusual
    private static double unusualFactor(double a) {
        return a > 0 & a < 1 ? 0x1p-100 : a;
    }

    /**
     * A double's bits are roughly its logarithm, so a third of them, negated, guess a^(-1/3) to 3.5%. A polynomial
     * takes that to 30 bits, and a Newton step on the root itself to all of them, with no division.
     */
    private static double cubeRoot(double a) {
        double upperWord = Doubles.plusRounder(bits(a) >>> 32) - ROUNDER;
        double guess = fromBits(bits(fma(upperWord, -1.0 / 3, ROUNDER + GUESS_BIAS)) << 32);
        double miss = fma(a * guess, guess * guess, -1);
        double inverse = fma(guess * miss, Polynomials.degree5(miss, CBRT), guess);
        double inverseSquare = inverse * inverse;
        double root = a * inverseSquare;
        double square = root * root;
        double residual = fma(fma(root, root, -square), root, fma(square, root, -a));
        return fma(residual, inverseSquare * (-1.0 / 3), root);
    }

    static double hypot(double x, double y) {
        double a = abs(x);
        double b = abs(y);
        // A NaN ends up in one of the two.
        double large = a > b ? a : b;
        double small = b < a ? b : a;
        double length = length(large, small);
        return large > 0x1p-450 & large < 0x1p500 ? length : scaledLength(large, small);
    }

    @Unusual
    private static double scaledLength(double large, double small) {
        double scale = large > 1 ? 0x1p-600 : 0x1p700;
        double length = length(large * scale, small * scale) * (large > 1 ? 0x1p600 : 0x1p-700);
        return large > Double.MAX_VALUE | small > Double.MAX_VALUE ? Double.POSITIVE_INFINITY : length;
    }

    private static double length(double large, double small) {
        return sqrt(fma(large, large, small * small));
    }
}
