package dev.culebra.math;

import static dev.culebra.math.Coefficients.COS;
import static dev.culebra.math.Coefficients.HALF_PI_HIGH;
import static dev.culebra.math.Coefficients.HALF_PI_LOW;
import static dev.culebra.math.Coefficients.HALF_PI_SECOND;
import static dev.culebra.math.Coefficients.HALF_PI_THIRD;
import static dev.culebra.math.Coefficients.SIN;
import static dev.culebra.math.Coefficients.TWO_OVER_PI;
import static dev.culebra.math.Coefficients.TWO_OVER_PI_BITS;
import static dev.culebra.math.Doubles.ROUNDER;
import static dev.culebra.math.Doubles.bits;
import static dev.culebra.math.Doubles.flipSign;
import static dev.culebra.math.Doubles.fmaError;
import static dev.culebra.math.Doubles.sumError;
import static java.lang.Math.abs;
import static java.lang.Math.fma;

/**
 * sin, cos and tan.
 *
 * <p>An angle is a whole number of quadrants and a remainder of at most pi/4. The remainder is held as a double r and
 * the {@code excess} by which r is too large. The quadrant picks the sine or the cosine polynomial, and the sign:
 *
 * <pre>
 * sin 5 = sin(3 pi/2 + 0.2876) = -cos 0.2876
 * </pre>
 *
 * Up to {@link #HUGE} the quadrants are subtracted in three parts (Cody and Waite). Beyond, the angle is multiplied in
 * integers by just those bits of 2/pi that affect the product modulo 4 (Payne and Hanek).
 */
final class Trigonometric {
    /** Up to here, the number of quadrants times {@code HALF_PI_SECOND} is exact. */
    static final double HUGE = 0x1p24;

    private static final int SINE = 0;
    private static final int COSINE = 1;
    private static final int TANGENT = 2;

    private Trigonometric() {}

    static double sin(double x) {
        return evaluate(SINE, x);
    }

    static double cos(double x) {
        return evaluate(COSINE, x);
    }

    static double tan(double x) {
        return evaluate(TANGENT, x);
    }

    private static double evaluate(int function, double x) {
        double rounded = fma(x, TWO_OVER_PI, ROUNDER);
        double quadrants = rounded - ROUNDER;
        double exact = fma(quadrants, -HALF_PI_HIGH, x);
        double second = quadrants * HALF_PI_SECOND;
        double r = exact - second;
        double excess = fma(quadrants, HALF_PI_THIRD, (r - exact) + second);
        double result = ofReduced(function, bits(rounded), r, excess);
        return abs(x) > HUGE ? ofHuge(function, x) : result;
    }

    private static double ofReduced(int function, long quadrant, double r, double excess) {
        if (function == TANGENT) return tangent(quadrant, r, excess);
        return sine(function == COSINE ? quadrant + 1 : quadrant, r, excess);
    }

    private static double sine(long quadrant, double r, double excess) {
        double square = r * r;
        double cube = r * square;
        double sine = r - fma(cube, Polynomials.degree5(square, SIN), excess);
        double cosine = fma(r, fma(r, -0.5, fma(cube, Polynomials.degree5(square, COS), excess)), 1);
        return flipSign((quadrant & 1) == 0 ? sine : cosine, quadrant << 62);
    }

    /** Divides sine by cosine, or the reverse in an odd quadrant, each held in two doubles. */
    private static double tangent(long quadrant, double r, double excess) {
        double square = r * r;
        double cube = r * square;
        double parabola = fma(r * -0.5, r, 1);
        double cubeLow = fma(r, fma(r, r, -square), fma(r, square, -cube));
        double sineRest = -fma(cube, Polynomials.degree5(square, SIN), fma(cubeLow, SIN[0], excess * parabola));
        double cosineRest = fma(r, fma(cube, Polynomials.degree5(square, COS), excess), fmaError(r * -0.5, r, 1));
        double sine = r + sineRest;
        double sineLow = sumError(r, sineRest);
        double cosine = parabola + cosineRest;
        double cosineLow = sumError(parabola, cosineRest);

        boolean even = (quadrant & 1) == 0;
        double top = even ? sine : cosine;
        double topLow = even ? sineLow : cosineLow;
        double bottom = even ? cosine : sine;
        double bottomLow = even ? cosineLow : sineLow;
        double reciprocal = 1 / bottom;
        double quotient = top * reciprocal;
        double overshoot = fma(quotient, bottom, -top) + fma(quotient, bottomLow, -topLow);
        return flipSign(fma(-overshoot, reciprocal, quotient), quadrant << 63);
    }

    @Rare
    private static double ofHuge(int function, double x) {
        if (abs(x) > Double.MAX_VALUE) return Double.NaN;
        long significand = (bits(x) & Doubles.FRACTION) | (1L << 52);
        int exponent = (int) (bits(abs(x)) >>> 52) - 1075;

        // The low 192 bits of the product: two of quadrant, then the fraction. The table begins with 64 zeros.
        int from = exponent + 62;
        long second = twoOverPi(from + 64);
        long third = twoOverPi(from + 128);
        long low = significand * third;
        long carried = Math.unsignedMultiplyHigh(significand, third);
        long middle = significand * second + carried;
        long carry = middle + Long.MIN_VALUE < carried + Long.MIN_VALUE ? 1 : 0;
        long high = significand * twoOverPi(from) + Math.unsignedMultiplyHigh(significand, second) + carry;
        long quadrant = (high + (1L << 61)) >> 62;

        // The signed fraction, in three pieces that are exact as doubles. No double leaves less than 2^-62.
        double first = (double) (high << 2 >> 14) * 0x1p-50;
        double next = (double) ((high & 0xfff) << 38 | middle >>> 26) * 0x1p-100;
        double last = (double) ((middle & 0x3ffffff) << 24 | low >>> 40) * 0x1p-150;
        double leading = first + next;
        double trailing = sumError(first, next) + last;
        double fraction = leading + trailing;
        double r = fraction * HALF_PI_HIGH;
        double lost = fma(fraction, HALF_PI_LOW, sumError(leading, trailing) * HALF_PI_HIGH);
        lost += fma(fraction, HALF_PI_HIGH, -r);

        double result = ofReduced(function, quadrant, r + lost, -sumError(r, lost));
        return function == COSINE ? result : flipSign(result, bits(x));
    }

    /** Gives the 64 bits of the table from bit {@code from} on. */
    private static long twoOverPi(int from) {
        int word = from >> 6;
        int shift = from & 63;
        return TWO_OVER_PI_BITS[word & 31] << shift | TWO_OVER_PI_BITS[(word + 1) & 31] >>> 1 >>> (63 - shift);
    }
}
