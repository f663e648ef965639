package dev.culebra.math;

import static dev.culebra.math.Coefficients.ASIN;
import static dev.culebra.math.Coefficients.ATAN;
import static dev.culebra.math.Coefficients.ATAN_HIGH;
import static dev.culebra.math.Coefficients.ATAN_LOW;
import static dev.culebra.math.Coefficients.HALF_PI_HIGH;
import static dev.culebra.math.Coefficients.HALF_PI_LOW;
import static dev.culebra.math.Doubles.bits;
import static dev.culebra.math.Doubles.flipSign;
import static dev.culebra.math.Doubles.fromBits;
import static dev.culebra.math.Doubles.sumError;
import static java.lang.Math.abs;
import static java.lang.Math.copySign;
import static java.lang.Math.fma;
import static java.lang.Math.sqrt;

/**
 * asin, acos, atan and atan2. Each is a known angle plus an odd polynomial of a small argument.
 *
 * <pre>
 * asin a = pi/2 - 2 asin(chord / 2)              chord = sqrt(2 - 2a), for a above 1/2
 * atan a = atan c + atan((a - c) / (1 + a c))    c = a rounded to three bits, or 0, or infinity
 * </pre>
 */
final class InverseTrigonometric {
    /** This node and the last stand for 0 and infinity. The fourteen between them are their own values. */
    static final double FIRST_NODE = 0.25;

    static final double LAST_NODE = 3.5;

    /** Less the bits of x, this gives the bits of 1 / 2x to within 6%. */
    private static final long HALF_RECIPROCAL = 0x7fce6L << 44;

    private InverseTrigonometric() {}

    static double asin(double x) {
        double a = abs(x);
        double t = a;
        double high = a;
        double low = 0;
        if (a > 0.5) {
            double chord = chord(a);
            t = -chord;
            high = HALF_PI_HIGH - chord;
            low = ((HALF_PI_HIGH - high) - chord) + (HALF_PI_LOW - chordLow(a, chord));
        }
        return copySign(high + arcBeyond(t, a, low), x);
    }

    static double acos(double x) {
        double a = abs(x);
        double t = -x;
        double tLow = 0;
        double quadrants = 1;
        if (a > 0.5) {
            double chord = chord(a);
            t = flipSign(chord, bits(x));
            tLow = flipSign(chordLow(a, chord), bits(x));
            quadrants = x < 0 ? 2 : 0;
        }
        double known = quadrants * HALF_PI_HIGH;
        return (known + t) + arcBeyond(t, a, sumError(known, t) + fma(quadrants, HALF_PI_LOW, tLow));
    }

    private static double chord(double a) {
        return sqrt(fma(a, -2, 2));
    }

    /** Gives what the square root lost. A few bits of it are enough, so the division is a subtraction of bits. */
    private static double chordLow(double a, double chord) {
        return fma(-chord, chord, fma(a, -2, 2)) * fromBits(HALF_RECIPROCAL - bits(chord));
    }

    /** Gives how much longer the arc is than t, which is a sine or a chord, plus {@code addend}. */
    private static double arcBeyond(double t, double a, double addend) {
        double ofSine = a * a;
        double ofChord = fma(a, -0.5, 0.5);
        double square = ofSine < ofChord ? ofSine : ofChord;
        return fma(t * square, Polynomials.degree12(square, ASIN), addend);
    }

    static double atan(double x) {
        double a = abs(x);
        return copySign(ATAN_HIGH[index(a)] + angleFromNode(a, ATAN_LOW[index(a)]), x);
    }

    static double atan2(double y, double x) {
        double slope = abs(y) / abs(x);
        if (abs(y) == abs(x)) slope = y == 0 ? 0 : 1; // also where the quotient is NaN
        double high = ATAN_HIGH[index(slope)];
        double low = ATAN_LOW[index(slope)];
        // On the left the angle is pi less this one. Its negative serves, as the sign comes from y.
        if (bits(x) < 0) {
            high -= 2 * HALF_PI_HIGH;
            low -= 2 * HALF_PI_LOW;
        }
        return copySign(high + angleFromNode(slope, low), y);
    }

    private static double angleFromNode(double a, double addend) {
        double nearest = fromBits(node(a) << 50);
        double c = nearest == FIRST_NODE ? 0 : nearest;
        double top = nearest == LAST_NODE ? -1 : a - c;
        double bottom = nearest == LAST_NODE ? a : fma(a, c, 1);
        double t = top / bottom;
        double square = t * t;
        return t + fma(t * square, Polynomials.degree8(square, ATAN), addend);
    }

    /** Gives the exponent and two fraction bits of the node nearest to {@code a}. */
    private static long node(double a) {
        double above = a > FIRST_NODE ? a : FIRST_NODE;
        return (bits(above < LAST_NODE ? above : LAST_NODE) + (1L << 49)) >>> 50;
    }

    static int index(double a) {
        return (int) node(a) & 15;
    }
}
