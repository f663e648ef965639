package dev.culebra.math;

import static java.math.BigDecimal.ONE;
import static java.math.BigDecimal.TWO;
import static java.math.BigDecimal.ZERO;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.function.IntFunction;

/** Constants and functions to 60 digits, from their series. */
final class Precise {
    static final MathContext DIGITS = new MathContext(60);

    /** To 700 digits, by Machin's formula: reducing the largest angles takes hundreds of them. */
    static final BigDecimal PI =
            arcCotangent(5).multiply(of(16)).subtract(arcCotangent(239).multiply(of(4)));

    static final BigDecimal LN2 = log(TWO);
    static final BigDecimal LN10 = log(of(1.25)).add(LN2.multiply(of(3)));

    private Precise() {}

    static BigDecimal of(double x) {
        return new BigDecimal(x);
    }

    static BigDecimal ratio(double top, double bottom) {
        return of(top).divide(of(bottom), DIGITS);
    }

    static BigDecimal inverseFactorial(int n) {
        BigDecimal product = ONE;
        for (int i = 2; i <= n; i++) product = product.multiply(of(i));
        return ONE.divide(product, DIGITS);
    }

    /** The sum of {@code coefficient(n) x^n}, whose terms must shrink steadily. */
    static BigDecimal series(BigDecimal x, IntFunction<BigDecimal> coefficient) {
        BigDecimal negligible = ONE.movePointLeft(DIGITS.getPrecision());
        BigDecimal sum = ZERO;
        BigDecimal power = ONE;
        for (int n = 0; ; n++) {
            BigDecimal term = coefficient.apply(n).multiply(power, DIGITS);
            if (term.abs().compareTo(negligible) < 0) return sum;
            sum = sum.add(term, DIGITS);
            power = power.multiply(x, DIGITS);
        }
    }

    static BigDecimal exp(BigDecimal x) {
        return series(x, Precise::inverseFactorial);
    }

    static BigDecimal log(BigDecimal x) {
        BigDecimal s = x.subtract(ONE).divide(x.add(ONE), DIGITS);
        return s.multiply(series(s.pow(2, DIGITS), n -> ratio(2, 2 * n + 1)), DIGITS);
    }

    static BigDecimal atan(BigDecimal x) {
        if (x.doubleValue() > 0.25) {
            BigDecimal secant = x.pow(2).add(ONE).sqrt(DIGITS);
            return atan(x.divide(secant.add(ONE), DIGITS)).multiply(TWO);
        }
        return x.multiply(series(x.pow(2, DIGITS).negate(), n -> ratio(1, 2 * n + 1)), DIGITS);
    }

    private static BigDecimal arcCotangent(int n) {
        MathContext digits = new MathContext(700);
        BigDecimal sum = ZERO;
        BigDecimal power = ONE.divide(of(n), digits);
        for (int k = 1; k < 1010; k += 2) {
            sum = sum.add(power.divide(of(k), digits), digits);
            power = power.divide(of(-n * n), digits);
        }
        return sum;
    }
}
