package dev.culebra.math;

import static java.lang.Math.abs;
import static java.lang.Math.copySign;
import static java.lang.Math.floor;
import static java.lang.Math.fma;

/**
 * Floating-point {@code %}. A remainder is always a double, so one fused multiply-add gives it exactly once the
 * quotient is known. A quotient too long for a double is taken 50 bits at a time, as in long division.
 */
@SuppressWarnings("ShortCircuitBoolean") // & and | compile to no branch
final class Remainder {
    private Remainder() {}

    static double of(double x, double y) {
        double a = abs(x);
        double b = abs(y);
        if (a < b) return x; // a phase that wraps now and then should not wait for a division
        double rest = estimate(a, b);
        if (rest < 0 | a / b >= 0x1p53) rest = corrected(a, b);
        return copySign(rest, x);
    }

    /** Estimates the remainder, which is one divisor too low if the quotient was rounded up to a whole number. */
    private static double estimate(double a, double b) {
        return fma(-floor(a / b), b, a);
    }

    @Unusual
    private static double corrected(double a, double b) {
        return a / b >= 0x1p53 & b > 0 ? ofLongQuotient(a, b) : ofShortQuotient(a, b);
    }

    private static double ofShortQuotient(double a, double b) {
        double rest = estimate(a, b);
        return rest < 0 ? rest + b : rest;
    }

    @Rare
    private static double ofLongQuotient(double a, double b) {
        if (a > Double.MAX_VALUE) return Double.NaN;
        double divisor = b;
        while (divisor * 0x1p52 < a) divisor *= 0x1p50;
        double rest = a;
        for (; divisor > b; divisor *= 0x1p-50) rest = ofShortQuotient(rest, divisor);
        return ofShortQuotient(rest, b);
    }
}
