package dev.culebra.math;

import static dev.culebra.math.Doubles.fromBits;
import static java.lang.Math.abs;
import static java.lang.Math.copySign;
import static java.lang.Math.fma;

/** sinh, cosh and tanh, each from one exponential and one division. */
final class Hyperbolic {
    private Hyperbolic() {}

    /** With t = e^x - 1 and w = t / (t + 1), sinh x is both t - t w / 2 and (t + w) / 2. */
    static double sinh(double x) {
        double a = abs(x);
        double t = Exponential.ordinaryExpm1(a);
        double w = t / (t + 1);
        double result = t < 1 ? fma(t * -0.5, w, t) : (t + w) * 0.5;
        if (a > Exponential.ORDINARY) {
            result = Exponential.extreme(a, Exponential.halfScaleBits(a), Exponential.preciseGrowth(a));
        }
        return copySign(result, x);
    }

    static double cosh(double x) {
        double a = abs(x);
        long scale = Exponential.halfScaleBits(a);
        double growth = Exponential.growth(a, Exponential.remainderLow(a));
        double half = Exponential.grow(scale, growth);
        if (a > Exponential.ORDINARY) half = Exponential.extreme(a, scale, growth);
        return half + 0.25 / half;
    }

    /** With t = e^2x - 1, tanh x = t / (t + 2). A Newton step takes out the roundings of the sums and the quotient. */
    static double tanh(double x) {
        double a = abs(x);
        double twice = 40 < a + a ? 40 : a + a; // from here up the result is 1
        double scale = fromBits(Exponential.scaleBits(twice));
        double high = fma(scale, Exponential.remainderHigh(twice), scale - 1);
        double low = scale * Exponential.growthLow(twice);
        double t = high + low;
        double reciprocal = 1 / (t + 2);
        double quotient = t * reciprocal;
        double residual = fma(low, 1 - quotient, fma(high, 1 - quotient, -2 * quotient));
        return copySign(fma(residual, reciprocal, quotient), x);
    }
}
