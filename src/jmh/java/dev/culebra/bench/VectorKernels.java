package dev.culebra.bench;

import static dev.culebra.bench.Contender.CULEBRA;
import static dev.culebra.bench.Contender.JAVA;
import static dev.culebra.bench.Data.N;

import dev.culebra.Jit;
import java.util.function.IntUnaryOperator;

/** Loops without Math calls that can run as vectors. Each is written twice around one body. */
final class VectorKernels {
    private VectorKernels() {}

    static Job squares() {
        Data data = new Data();
        double[] a = data.doubles(-9, 9), b = data.doubles(-9, 9), out = new double[N];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = a[i] * a[i] - b[i] * b[i];
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = a[i] * a[i] - b[i] * b[i]);
                    return out;
                })
                .peers("squares", N, a, b, out);
    }

    static Job blur() {
        int w = 128;
        float[] in = new Data(N + 2 * w + 2).floats(), out = new float[N];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = cross(in, i + w + 1, w);
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = cross(in, i + w + 1, w));
                    return out;
                })
                .peers("blur", N, in, out);
    }

    private static float cross(float[] p, int at, int w) {
        return 0.5f * p[at] + 0.125f * (p[at - 1] + p[at + 1] + p[at - w] + p[at + w]);
    }

    static Job hash() {
        long[] keys = new Data().longs(Long.MIN_VALUE, Long.MAX_VALUE), out = new long[N];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = mix(keys[i]);
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = mix(keys[i]));
                    return out;
                })
                .peers("hash", N, keys, out);
    }

    private static long mix(long z) {
        z = (z ^ (z >>> 30)) * 0xbf58476d1ce4e5b9L;
        z = (z ^ (z >>> 27)) * 0x94d049bb133111ebL;
        return z ^ (z >>> 31);
    }

    static Job matrixMultiply() {
        int n = 128;
        Data data = new Data(n * n);
        double[] a = data.doubles(0, 1), b = data.doubles(0, 1), out = new double[n * n];
        return new Job()
                .way(JAVA, () -> {
                    multiply(a, b, out, n);
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.run(() -> multiply(a, b, out, n));
                    return out;
                })
                .peers("multiply", n, a, b, out);
    }

    private static void multiply(double[] a, double[] b, double[] out, int n) {
        for (int i = 0; i < n; i++) {
            for (int j = 0; j < n; j++) out[i * n + j] = 0;
            for (int k = 0; k < n; k++) {
                double scale = a[i * n + k];
                for (int j = 0; j < n; j++) out[i * n + j] += scale * b[k * n + j];
            }
        }
    }

    static Job dot() {
        Data data = new Data();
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
                .peers("dot", N, a, b, out)
                .within(1e-12);
    }

    static Job brackets() {
        double[] income = new Data().doubles(0, 200_000), out = new double[N];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = tax(income[i]);
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = tax(income[i]));
                    return out;
                })
                .peers("brackets", N, income, out);
    }

    private static double tax(double income) {
        if (income < 20_000) return 0;
        if (income < 60_000) return (income - 20_000) * 0.2;
        if (income < 140_000) return 8_000 + (income - 60_000) * 0.4;
        return 40_000 + (income - 140_000) * 0.45;
    }

    static Job filter() {
        Data data = new Data();
        double[] price = data.doubles(0, 100);
        int[] quantity = data.ints(0, 50), out = new int[1];
        return new Job()
                .way(JAVA, () -> {
                    int hits = 0;
                    for (int i = 0; i < price.length; i++) {
                        if (price[i] > 30 && price[i] < 80 && quantity[i] < 24) hits++;
                    }
                    out[0] = hits;
                    return out;
                })
                .way(CULEBRA, () -> {
                    out[0] = Jit.range(price.length).count(i -> price[i] > 30 && price[i] < 80 && quantity[i] < 24);
                    return out;
                })
                .peers("filter", N, price, quantity, out);
    }

    static Job gamma() {
        int[] pixels = new Data().ints(0, 1 << 24), table = new int[256], out = new int[N];
        for (int v = 0; v < 256; v++) table[v] = (int) Math.round(255 * Math.pow(v / 255.0, 1 / 2.2));
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = table[luma(pixels[i])];
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = table[luma(pixels[i])]);
                    return out;
                })
                .peers("gamma_table", N, pixels, table, out);
    }

    private static int luma(int rgb) {
        return (299 * (rgb >> 16 & 255) + 587 * (rgb >> 8 & 255) + 114 * (rgb & 255)) / 1000;
    }

    static Job mandelbrot() {
        int[] out = new int[N];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++)
                        out[i] = escape((i & 127) * (3f / 128) - 2, (i >> 7) * (2f / 128) - 1);
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length)
                            .forEach(i -> out[i] = escape((i & 127) * (3f / 128) - 2, (i >> 7) * (2f / 128) - 1));
                    return out;
                })
                .peers("mandelbrot", N, out);
    }

    static int escape(float cx, float cy) {
        float x = 0, y = 0;
        int steps = 0;
        while (steps < 256 && x * x + y * y <= 4) {
            float next = x * x - y * y + cx;
            y = 2 * x * y + cy;
            x = next;
            steps++;
        }
        return steps;
    }

    static Job collatz() {
        long[] start = new Data().longs(1, 1_000_000);
        int[] out = new int[N];
        return new Job()
                .way(JAVA, () -> {
                    for (int i = 0; i < out.length; i++) out[i] = hailstones(start[i]);
                    return out;
                })
                .way(CULEBRA, () -> {
                    Jit.range(out.length).forEach(i -> out[i] = hailstones(start[i]));
                    return out;
                })
                .peers("collatz", N, start, out);
    }

    private static int hailstones(long x) {
        int steps = 0;
        for (; x != 1; steps++) x = (x & 1) == 0 ? x >> 1 : 3 * x + 1;
        return steps;
    }

    static Job gcds() {
        int[] values = new Data().ints(1, 1 << 30), out = new int[1];
        IntUnaryOperator coprimes = Jit.wrap(n -> coprimes(values, n));
        return new Job()
                .way(JAVA, () -> {
                    out[0] = coprimes(values, N);
                    return out;
                })
                .way(CULEBRA, () -> {
                    out[0] = coprimes.applyAsInt(N);
                    return out;
                })
                .peers("gcds", N, values, out);
    }

    private static int coprimes(int[] values, int n) {
        int found = 0;
        for (int i = 1; i < n; i++) {
            int a = values[i - 1], b = values[i];
            while (b != 0) {
                int rest = a % b;
                a = b;
                b = rest;
            }
            if (a == 1) found++;
        }
        return found;
    }
}
