package dev.culebra.math;

import java.math.BigDecimal;

/** A number held as the sum of two doubles, good to about 104 bits. */
record Wide(double high, double low) {
    static final Wide ONE = of(1);

    static Wide of(double x) {
        return new Wide(x, 0);
    }

    static Wide of(BigDecimal x) {
        return new Wide(
                x.doubleValue(), x.subtract(new BigDecimal(x.doubleValue())).doubleValue());
    }

    static Wide sum(double a, double b) {
        double sum = a + b;
        return new Wide(sum, Math.abs(a) > Math.abs(b) ? (a - sum) + b : (b - sum) + a);
    }

    Wide plus(Wide other) {
        Wide highs = sum(high, other.high);
        Wide lows = sum(low, other.low);
        Wide most = sum(highs.high, highs.low + lows.high);
        return sum(most.high, most.low + lows.low);
    }

    Wide plus(double other) {
        return plus(of(other));
    }

    Wide minus(Wide other) {
        return plus(other.times(-1));
    }

    Wide times(Wide other) {
        double product = high * other.high;
        return sum(product, Math.fma(high, other.high, -product) + (high * other.low + low * other.high));
    }

    Wide times(double other) {
        return times(of(other));
    }

    Wide over(Wide other) {
        double quotient = high / other.high;
        return sum(quotient, minus(other.times(quotient)).high / other.high);
    }

    Wide sqrt() {
        double root = Math.sqrt(high);
        return root == 0 ? this : sum(root, minus(of(root).times(root)).high / (2 * root));
    }

    Wide scalb(int exponent) {
        return new Wide(Math.scalb(high, exponent), Math.scalb(low, exponent));
    }
}
