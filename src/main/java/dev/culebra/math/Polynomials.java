package dev.culebra.math;

import static java.lang.Math.fma;

/**
 * Evaluates {@code c[0] + c[1] x + c[2] x^2 + ...}. Horner's rule needs the fewest registers, which vector code is
 * short of; a long polynomial is cut into runs of four terms that overlap in time, which scalar code needs.
 */
final class Polynomials {
    private Polynomials() {}

    static double degree3(double x, double[] c) {
        return fourTerms(x, c, 0);
    }

    static double degree4(double x, double[] c) {
        return fma(x, fourTerms(x, c, 1), c[0]);
    }

    static double degree5(double x, double[] c) {
        return fma(x, fma(x, fourTerms(x, c, 2), c[1]), c[0]);
    }

    static double degree7(double x, double[] c) {
        return eightTerms(x, c, 0);
    }

    static double degree8(double x, double[] c) {
        return fma(x, eightTerms(x, c, 1), c[0]);
    }

    static double degree12(double x, double[] c) {
        return fma(x, fma(fourth(x), eightTerms(x, c, 5), fourTerms(x, c, 1)), c[0]);
    }

    private static double fourTerms(double x, double[] c, int from) {
        return fma(x, fma(x, fma(x, c[from + 3], c[from + 2]), c[from + 1]), c[from]);
    }

    private static double eightTerms(double x, double[] c, int from) {
        return fma(fourth(x), fourTerms(x, c, from + 4), fourTerms(x, c, from));
    }

    private static double fourth(double x) {
        return (x * x) * (x * x);
    }
}
