package dev.culebra.math;

import static java.lang.Math.abs;
import static java.lang.Math.copySign;
import static java.lang.Math.floor;
import static java.lang.Math.fma;

/**
 * Floating-point {@code %}. A remainder is always a double, so one fused multiply-add gives it exactly once the
 * quotient is known. A quotient too long for a double is taken 50 bits at a time, as in long division.
 */
final class Remainder {
    private Remainder() {}

    static double of(double x, double y) {
        double a = abs(x);
        double b = abs(y);
        double rest = ofShortQuotient(a, b);
        if (a / b >= 0x1p53 && b > 0) rest = ofLongQuotient(a, b);
        return a < b ? x : copySign(rest, x);
    }

    private static double ofShortQuotient(double a, double b) {
        double rest = fma(-floor(a / b), b, a);
        return rest < 0 ? rest + b : rest; // the quotient was rounded up to a whole number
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
