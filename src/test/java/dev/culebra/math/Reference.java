package dev.culebra.math;

import static dev.culebra.math.Wide.ONE;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * The functions to about 90 bits, from Taylor series and textbook identities, for finite arguments in their domains.
 * It shares no table, polynomial or reduction with the code that it measures.
 */
final class Reference {
    /** The number {@code value 2^scale}, which may lie beyond the doubles. */
    record Exact(Wide value, int scale) {
        Exact(Wide value) {
            this(value, 0);
        }

        Exact times(double factor) {
            return new Exact(value.times(factor), scale);
        }

        /** How many ulps {@code result} is from this number. Infinity stands for 2^1024 and everything above. */
        double errorOf(double result) {
            if (value.high() == 0) return Math.abs(result) / Double.MIN_VALUE;
            int own = exponent(value.high());
            Wide unit = value.scalb(-own);
            int exponent = own + scale;
            boolean justBelow = Math.abs(unit.high()) == 1 && unit.high() * unit.low() < 0;
            int binade = justBelow ? exponent - 1 : exponent;
            if (binade > 1023) return result == unit.high() / 0 ? 0 : Double.POSITIVE_INFINITY;
            double scaled = Double.isInfinite(result)
                    ? Math.scalb(Math.signum(result), 1024 - exponent)
                    : Math.scalb(result, -exponent);
            return Math.scalb(Math.abs(unit.plus(-scaled).high()), exponent - (Math.max(binade, -1022) - 52));
        }
    }

    private static final Wide LN2 = Wide.of(Precise.LN2);
    private static final Wide LN10 = Wide.of(Precise.LN10);
    private static final Wide PI = Wide.of(Precise.PI);
    private static final int POINT = 1300;
    private static final BigInteger TWO_OVER_PI =
            BigDecimal.TWO.pow(POINT + 1).divideToIntegralValue(Precise.PI).toBigInteger();

    private static final Wide[] EXPM1 = coefficients(24, n -> Precise.inverseFactorial(n + 1));
    private static final Wide[] SIN = coefficients(15, n -> Precise.inverseFactorial(2 * n + 1));
    private static final Wide[] COS = coefficients(15, n -> Precise.inverseFactorial(2 * n));
    private static final Wide[] ATANH = coefficients(24, n -> Precise.ratio(1, 2 * n + 1));

    /** Below this, a function that begins x + ... is x to far more bits than are needed. */
    private static final double TINY = 0x1p-200;

    private Reference() {}

    static Exact exp(double x) {
        return exp(Wide.of(x));
    }

    private static Exact exp(Wide x) {
        if (!(Math.abs(x.high()) < 2000)) return new Exact(ONE, x.high() > 0 ? 3000 : -3000);
        double doublings = Math.rint(x.high() / LN2.high());
        Wide r = x.minus(LN2.times(doublings));
        return new Exact(r.times(series(r, EXPM1)).plus(1), (int) doublings);
    }

    static Exact expm1(double x) {
        if (Math.abs(x) < 0.34) return new Exact(series(Wide.of(x), EXPM1).times(x));
        Exact exp = exp(x);
        return x > 200 ? exp : new Exact(exp.value.scalb(exp.scale).plus(-1));
    }

    static Exact log(double x) {
        return new Exact(log(Wide.of(x)));
    }

    private static Wide log(Wide x) {
        int doublings = exponent(x.high());
        if (x.scalb(-doublings).high() > 1.42) doublings++;
        return logOfOnePlus(x.scalb(-doublings).plus(-1)).plus(LN2.times(doublings));
    }

    private static Wide logOfOnePlus(Wide x) {
        Wide s = x.over(x.plus(2));
        return s.times(series(s.times(s), ATANH)).times(2);
    }

    static Exact log10(double x) {
        return new Exact(log(Wide.of(x)).over(LN10));
    }

    static Exact log1p(double x) {
        if (Math.abs(x) < TINY) return new Exact(Wide.of(x));
        return new Exact(Math.abs(x) < 0.25 ? logOfOnePlus(Wide.of(x)) : log(Wide.sum(1, x)));
    }

    static Exact pow(double x, double y) {
        Wide log = log(Wide.of(Math.abs(x)));
        Wide exponent = Math.abs(log.high() * y) < 2000 ? log.times(y) : Wide.of(log.high() * y);
        return exp(exponent).times(x < 0 && y % 2 != 0 ? -1 : 1);
    }

    static Exact sin(double x) {
        return new Exact(sine(x, 0));
    }

    static Exact cos(double x) {
        return new Exact(sine(x, 1));
    }

    static Exact tan(double x) {
        return new Exact(sine(x, 0).over(sine(x, 1)));
    }

    /** The sine of x plus some quadrants. */
    private static Wide sine(double x, int quadrants) {
        Wide r = Wide.of(x);
        if (Math.abs(x) > 0.78) {
            int shift = 52 - exponent(x);
            BigInteger product = TWO_OVER_PI.multiply(BigInteger.valueOf((long) Math.scalb(x, shift)));
            BigInteger turns = product.shiftRight(POINT + shift - 200);
            BigInteger whole = turns.shiftRight(199).add(BigInteger.ONE).shiftRight(1);
            BigInteger fraction = turns.subtract(whole.shiftLeft(200));
            r = Wide.of(new BigDecimal(fraction)).scalb(-201).times(PI);
            quadrants += whole.intValue();
        }
        Wide minusSquare = r.times(r).times(-1);
        Wide value = (quadrants & 1) == 0 ? r.times(series(minusSquare, SIN)) : series(minusSquare, COS);
        return value.times((quadrants & 2) == 0 ? 1 : -1);
    }

    static Exact asin(double x) {
        return new Exact(Math.abs(x) < TINY ? Wide.of(x) : angle(Wide.of(x), otherLeg(x)));
    }

    static Exact acos(double x) {
        return new Exact(angle(otherLeg(x), Wide.of(x)));
    }

    private static Wide otherLeg(double x) {
        return Wide.sum(1, x).times(Wide.sum(1, -x)).sqrt();
    }

    static Exact atan(double x) {
        return atan2(x, 1);
    }

    static Exact atan2(double y, double x) {
        int gap = exponent(y) - exponent(x);
        if (x > 0 && gap < -200) {
            return new Exact(Wide.of(y).scalb(-exponent(y)).over(Wide.of(x).scalb(-exponent(x))), gap);
        }
        int scale = Math.max(exponent(x), exponent(y));
        return new Exact(angle(
                        Wide.of(Math.scalb(Math.abs(y), -scale)), Wide.of(x).scalb(-scale)))
                .times(Math.copySign(1, y));
    }

    /** Halves the angle three times, by adding the radius to x. A negative x needs a y that is not negative. */
    private static Wide angle(Wide y, Wide x) {
        if (x.high() < 0) return PI.minus(angle(y, x.times(-1)));
        for (int i = 0; i < 3; i++) x = x.plus(x.times(x).plus(y.times(y)).sqrt());
        Wide slope = y.over(x);
        return slope.times(series(slope.times(slope).times(-1), ATANH)).times(8);
    }

    static Exact sinh(double x) {
        if (Math.abs(x) < TINY) return new Exact(Wide.of(x));
        if (Math.abs(x) > 100) return exp(Math.abs(x)).times(Math.copySign(0.5, x));
        return new Exact(expm1(x).value.minus(expm1(-x).value), -1);
    }

    static Exact cosh(double x) {
        if (Math.abs(x) > 100) return exp(Math.abs(x)).times(0.5);
        return new Exact(expm1(x).value.plus(expm1(-x).value).plus(2), -1);
    }

    static Exact tanh(double x) {
        Wide t = expm1(2 * Math.clamp(x, -50, 50)).value;
        return new Exact(Math.abs(x) < TINY ? Wide.of(x) : t.over(t.plus(2)));
    }

    static Exact cbrt(double x) {
        if (x == 0) return new Exact(Wide.of(x));
        return exp(log(Wide.of(Math.abs(x))).over(Wide.of(3))).times(Math.signum(x));
    }

    static Exact hypot(double x, double y) {
        int scale = Math.max(exponent(x), exponent(y));
        Wide a = Wide.of(x).scalb(-scale);
        Wide b = Wide.of(y).scalb(-scale);
        return new Exact(a.times(a).plus(b.times(b)).sqrt(), scale);
    }

    /** Unlike {@link Math#getExponent}, this is true for subnormal numbers. */
    private static int exponent(double x) {
        return Math.abs(x) < Double.MIN_NORMAL ? Math.getExponent(x * 0x1p54) - 54 : Math.getExponent(x);
    }

    private static Wide series(Wide x, Wide[] coefficients) {
        Wide sum = Wide.of(0);
        for (int n = coefficients.length - 1; n >= 0; n--) sum = sum.times(x).plus(coefficients[n]);
        return sum;
    }

    private static Wide[] coefficients(int count, IntFunction<BigDecimal> coefficient) {
        return IntStream.range(0, count).mapToObj(coefficient).map(Wide::of).toArray(Wide[]::new);
    }
}
