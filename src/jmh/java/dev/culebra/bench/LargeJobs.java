package dev.culebra.bench;

import static dev.culebra.bench.Contender.CULEBRA;
import static dev.culebra.bench.Contender.JAVA;
import static dev.culebra.bench.Contender.ONE_THREAD;
import static dev.culebra.bench.Contender.STREAM;

import dev.culebra.Jit;
import java.util.stream.IntStream;

/** Jobs too big for the caches, or big enough to share between threads. */
final class LargeJobs {
    private LargeJobs() {}

    static Job stream(int n) {
        float[] in = new Data(n).floats(), out = new float[n];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = 2 * in[i] + 1;
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = 2 * in[i] + 1);
                    return out;
                })
                .peers("stream", n, in, out);
    }

    static Job mandelbrot() {
        int n = 512 * 512;
        int[] out = new int[n];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < n; i++) out[i] = escape(i);
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(n).parallel().forEach(i -> out[i] = escape(i));
                    return out;
                })
                .way(ONE_THREAD, () -> {
                    Jit.range(n).forEach(i -> out[i] = escape(i));
                    return out;
                })
                .way(STREAM, () -> {
                    IntStream.range(0, n).parallel().forEach(i -> out[i] = escape(i));
                    return out;
                });
    }

    private static int escape(int pixel) {
        return VectorKernels.escape((pixel & 511) * (3f / 512) - 2, (pixel >> 9) * (2f / 512) - 1);
    }

    static Job blackScholes() {
        int n = 1_000_000;
        Data data = new Data(n);
        double[] spot = data.doubles(80, 120), strike = data.doubles(80, 120), years = data.doubles(0.5, 3);
        double[] out = new double[n];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < n; i++) out[i] = MathKernels.call(spot[i], strike[i], years[i]);
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(n).parallel().forEach(i -> out[i] = MathKernels.call(spot[i], strike[i], years[i]));
                    return out;
                })
                .way(ONE_THREAD, () -> {
                    Jit.range(n).forEach(i -> out[i] = MathKernels.call(spot[i], strike[i], years[i]));
                    return out;
                })
                .way(STREAM, () -> {
                    IntStream.range(0, n)
                            .parallel()
                            .forEach(i -> out[i] = MathKernels.call(spot[i], strike[i], years[i]));
                    return out;
                })
                .within(1e-11);
    }
}
