package dev.culebra.opt.nest.model;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A sum of {@link Symbols} with constant coefficients, plus a constant. Its arithmetic does not wrap. As a
 * <em>constraint</em>, it says that its value is not negative.
 */
public final class Affine {
    private static final long[] NO_TERMS = {};
    private static final long MAX_COEFFICIENT = 1 << 20;
    private static final long SMALLNESS = 64;
    private static final long MAX_CONSTANT = 1L << 40;

    /** This holds each symbol's coefficient, by its number. The last is not 0. */
    private final long[] coefficients;

    public final long constant;

    private Affine(long[] coefficients, long constant) {
        int length = coefficients.length;
        while (length > 0 && coefficients[length - 1] == 0) length--;
        this.coefficients = length == coefficients.length ? coefficients : Arrays.copyOf(coefficients, length);
        this.constant = constant;
    }

    public static Affine of(long constant) {
        return new Affine(NO_TERMS, constant);
    }

    public static Affine symbol(int symbol) {
        long[] coefficients = new long[symbol + 1];
        coefficients[symbol] = 1;
        return new Affine(coefficients, 0);
    }

    /** Gives a number above every symbol that it mentions. */
    public int symbolCount() {
        return coefficients.length;
    }

    public long coefficient(int symbol) {
        return symbol < coefficients.length ? coefficients[symbol] : 0;
    }

    public boolean mentions(int symbol) {
        return coefficient(symbol) != 0;
    }

    public boolean isConstant() {
        return coefficients.length == 0;
    }

    /** Tells whether it is small enough that combining it with another such form, or evaluating it, cannot overflow. */
    public boolean isTame() {
        for (long each : coefficients) if (Math.abs(each) > MAX_COEFFICIENT) return false;
        return Math.abs(constant) <= MAX_CONSTANT;
    }

    /** Tells whether it is so small that a few sums of such forms are still tame, so that no projection drops them. */
    public boolean isSmall() {
        return isTame() && times(SMALLNESS).isTame();
    }

    public Affine plus(long addend) {
        return new Affine(coefficients, constant + addend);
    }

    public Affine plus(Affine other) {
        return plus(other, 1);
    }

    public Affine minus(Affine other) {
        return plus(other, -1);
    }

    public Affine times(long factor) {
        return of(0).plus(this, factor);
    }

    /** Adds a multiple of another form. */
    public Affine plus(Affine other, long factor) {
        long[] sum = Arrays.copyOf(coefficients, Math.max(coefficients.length, other.coefficients.length));
        for (int k = 0; k < other.coefficients.length; k++) sum[k] += factor * other.coefficients[k];
        return new Affine(sum, constant + factor * other.constant);
    }

    public Affine substitute(int symbol, Affine value) {
        return mentions(symbol) ? plus(value.minus(symbol(symbol)), coefficient(symbol)) : this;
    }

    /** Replaces a symbol in each of some forms. */
    public static List<Affine> substitute(List<Affine> forms, int symbol, Affine value) {
        List<Affine> result = new ArrayList<>(forms.size());
        for (Affine form : forms) result.add(form.substitute(symbol, value));
        return result;
    }

    public static boolean anyMentions(List<Affine> forms, int symbol) {
        for (Affine form : forms) if (form.mentions(symbol)) return true;
        return false;
    }

    /** Gives the constraint that holds just where this one does not. */
    public Affine negation() {
        return times(-1).plus(-1);
    }

    /** Gives the value of a symbol with the coefficient 1 or -1 at which this form is 0. */
    public Affine solve(int symbol) {
        return symbol(symbol).plus(this, -coefficient(symbol));
    }

    /** Gives the constraint with the least coefficients that the same integers satisfy. */
    Affine tightened() {
        long divisor = 0;
        for (int k = 0; k < coefficients.length && divisor != 1; k++) divisor = gcd(divisor, coefficients[k]);
        if (divisor <= 1) return this;
        long[] divided = coefficients.clone();
        for (int k = 0; k < divided.length; k++) divided[k] /= divisor;
        return new Affine(divided, Math.floorDiv(constant, divisor));
    }

    public static long gcd(long x, long y) {
        return y == 0 ? Math.abs(x) : gcd(y, x % y);
    }

    /** Tells whether two forms differ by a constant. */
    public boolean isParallelTo(Affine other) {
        return Arrays.equals(coefficients, other.coefficients);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Affine form && constant == form.constant && isParallelTo(form);
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(coefficients) + Long.hashCode(constant);
    }
}
