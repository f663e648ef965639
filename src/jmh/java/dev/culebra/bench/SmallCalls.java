package dev.culebra.bench;

import static dev.culebra.bench.Contender.CULEBRA;
import static dev.culebra.bench.Contender.JAVA;

import dev.culebra.Jit;
import java.util.function.LongBinaryOperator;

/** Calls that do almost no work, and so show what it costs to reach native code. */
final class SmallCalls {
    private SmallCalls() {}

    static Job scalarCall() {
        long[] in = {2, 3}, out = new long[1];
        LongBinaryOperator plain = (a, b) -> a * a - b * b;
        LongBinaryOperator wrapped = Jit.wrap((a, b) -> a * a - b * b);
        return new Job()
                .way(JAVA, () -> {
                    out[0] = plain.applyAsLong(in[0], in[1]);
                    return out;
                })
                .way(CULEBRA, () -> {
                    out[0] = wrapped.applyAsLong(in[0], in[1]);
                    return out;
                });
    }

    static Job tinyRange() {
        Data data = new Data(8);
        double[] a = data.doubles(-9, 9), b = data.doubles(-9, 9), out = new double[8];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = a[i] * a[i] - b[i] * b[i];
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = a[i] * a[i] - b[i] * b[i]);
                    return out;
                });
    }

    static Job shortSum() {
        Data data = new Data(128);
        double[] a = data.doubles(0, 1), b = data.doubles(0, 1), out = new double[1];
        return new Job()
                .way(JAVA, () -> {
                    double sum = 0;
                    for (int i = 0; i < a.length; i++) sum += a[i] * b[i];
                    out[0] = sum;
                    return out;
                })
                .way(CULEBRA, () -> {
                    out[0] = Jit.range(a.length).sumDouble(i -> a[i] * b[i]);
                    return out;
                })
                .within(1e-12);
    }
}
