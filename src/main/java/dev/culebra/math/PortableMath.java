package dev.culebra.math;

/**
 * What compiled code runs in place of {@link Math}'s methods of the same names, and of floating-point {@code %}.
 *
 * <p>Each keeps the error bound, special cases and monotonicity that {@code Math} documents. They use only operations
 * that IEEE 754 defines exactly, so they give the same bits as Java, interpreted, or compiled for any instruction set.
 */
public final class PortableMath {
    private PortableMath() {}

    /** Gives the exponential, as {@link Math#exp}. */
    public static double exp(double x) {
        return Exponential.exp(x);
    }

    /** Gives the exponential less one, as {@link Math#expm1}. */
    public static double expm1(double x) {
        return Exponential.expm1(x);
    }

    /** Gives the natural logarithm, as {@link Math#log}. */
    public static double log(double x) {
        return Logarithm.log(x);
    }

    /** Gives the decimal logarithm, as {@link Math#log10}. */
    public static double log10(double x) {
        return Logarithm.log10(x);
    }

    /** Gives the natural logarithm of {@code 1 + x}, as {@link Math#log1p}. */
    public static double log1p(double x) {
        return Logarithm.log1p(x);
    }

    /** Gives {@code x} to the power {@code y}, as {@link Math#pow}. */
    public static double pow(double x, double y) {
        return Power.pow(x, y);
    }

    /** Gives the sine, as {@link Math#sin}. */
    public static double sin(double x) {
        return Trigonometric.sin(x);
    }

    /** Gives the cosine, as {@link Math#cos}. */
    public static double cos(double x) {
        return Trigonometric.cos(x);
    }

    /** Gives the tangent, as {@link Math#tan}. */
    public static double tan(double x) {
        return Trigonometric.tan(x);
    }

    /** Gives the arc sine, as {@link Math#asin}. */
    public static double asin(double x) {
        return InverseTrigonometric.asin(x);
    }

    /** Gives the arc cosine, as {@link Math#acos}. */
    public static double acos(double x) {
        return InverseTrigonometric.acos(x);
    }

    /** Gives the arc tangent, as {@link Math#atan}. */
    public static double atan(double x) {
        return InverseTrigonometric.atan(x);
    }

    /** Gives the angle of the point (x, y), as {@link Math#atan2}. */
    public static double atan2(double y, double x) {
        return InverseTrigonometric.atan2(y, x);
    }

    /** Gives the hyperbolic sine, as {@link Math#sinh}. */
    public static double sinh(double x) {
        return Hyperbolic.sinh(x);
    }

    /** Gives the hyperbolic cosine, as {@link Math#cosh}. */
    public static double cosh(double x) {
        return Hyperbolic.cosh(x);
    }

    /** Gives the hyperbolic tangent, as {@link Math#tanh}. */
    public static double tanh(double x) {
        return Hyperbolic.tanh(x);
    }

    /** Gives the cube root, as {@link Math#cbrt}. */
    public static double cbrt(double x) {
        return Roots.cbrt(x);
    }

    /** Gives the length of the vector (x, y), as {@link Math#hypot}. */
    public static double hypot(double x, double y) {
        return Roots.hypot(x, y);
    }

    /** Gives exactly {@code x % y}. */
    public static double remainder(double x, double y) {
        return Remainder.of(x, y);
    }

    /** Gives exactly {@code x % y}. */
    public static float remainder(float x, float y) {
        return (float) Remainder.of(x, y);
    }
}
