package dev.culebra.math;

import static java.lang.Math.fma;

/**
 * Evaluates {@code c[0] + c[1] x + c[2] x^2 + ...} by Estrin's scheme, whose chain of dependent operations is half as
 * long as Horner's. Where {@code c[0]} is added last, only one rounding is as large as the result's.
 */
final class Polynomials {
    private Polynomials() {}

    static double degree3(double x, double[] c) {
        return fma(x, fma(x * x, c[3], twoTerms(x, c, 1)), c[0]);
    }

    static double degree4(double x, double[] c) {
        return fiveTerms(x, c, 0);
    }

    static double degree5(double x, double[] c) {
        return fma(x, fiveTerms(x, c, 1), c[0]);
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

    private static double twoTerms(double x, double[] c, int from) {
        return fma(x, c[from + 1], c[from]);
    }

    private static double fourTerms(double x, double[] c, int from) {
        return fma(x * x, twoTerms(x, c, from + 2), twoTerms(x, c, from));
    }

    private static double fiveTerms(double x, double[] c, int from) {
        return fma(x * x, fma(x * x, c[from + 4], twoTerms(x, c, from + 2)), twoTerms(x, c, from));
    }

    private static double eightTerms(double x, double[] c, int from) {
        return fma(fourth(x), fourTerms(x, c, from + 4), fourTerms(x, c, from));
    }

    private static double fourth(double x) {
        return (x * x) * (x * x);
    }
}
