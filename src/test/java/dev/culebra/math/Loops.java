package dev.culebra.math;

import dev.culebra.Range;

/** For each routine, the loop body that a user would write. */
final class Loops {
    private Loops() {}

    static Range.Body of(Routine routine, double[] a, double[] b, double[] out) {
        return switch (routine) {
            case EXP -> i -> out[i] = Math.exp(a[i]);
            case EXPM1 -> i -> out[i] = Math.expm1(a[i]);
            case LOG -> i -> out[i] = Math.log(a[i]);
            case LOG10 -> i -> out[i] = Math.log10(a[i]);
            case LOG1P -> i -> out[i] = Math.log1p(a[i]);
            case POW -> i -> out[i] = Math.pow(a[i], b[i]);
            case SIN -> i -> out[i] = Math.sin(a[i]);
            case COS -> i -> out[i] = Math.cos(a[i]);
            case TAN -> i -> out[i] = Math.tan(a[i]);
            case ASIN -> i -> out[i] = Math.asin(a[i]);
            case ACOS -> i -> out[i] = Math.acos(a[i]);
            case ATAN -> i -> out[i] = Math.atan(a[i]);
            case ATAN2 -> i -> out[i] = Math.atan2(a[i], b[i]);
            case SINH -> i -> out[i] = Math.sinh(a[i]);
            case COSH -> i -> out[i] = Math.cosh(a[i]);
            case TANH -> i -> out[i] = Math.tanh(a[i]);
            case CBRT -> i -> out[i] = Math.cbrt(a[i]);
            case HYPOT -> i -> out[i] = Math.hypot(a[i], b[i]);
        };
    }
}
