package dev.culebra.bench.everyday;

import java.util.Arrays;

/** Floating-point sums in ordinary loops, on an engine that may reorder and fuse them. */
public final class FastSums extends Everyday {
    public FastSums() {
        int n = 768, rows = 128;
        float[] x = floats(n, 1), w = floats(n * rows, 2), out = new float[rows];
        add("float-matrix-vector", out, () -> {
            for (int i = 0; i < rows; i++) {
                float sum = 0;
                for (int j = 0; j < n; j++) sum += w[i * n + j] * x[j];
                out[i] = sum;
            }
        });
        float[][] documents = new float[rows][];
        Arrays.setAll(documents, i -> floats(n, i + 7));
        add("cosine", out, () -> {
            for (int i = 0; i < rows; i++) {
                float[] d = documents[i];
                float dot = 0, a = 0, b = 0;
                for (int j = 0; j < n; j++) {
                    dot += x[j] * d[j];
                    a += x[j] * x[j];
                    b += d[j] * d[j];
                }
                out[i] = (float) (dot / Math.sqrt((double) a * b));
            }
        });
        float[] v = floats(4096, 3), gain = floats(4096, 4), normed = new float[4096];
        add("rms-norm", normed, () -> {
            float squares = 0;
            for (float e : v) squares += e * e;
            float scale = (float) (1 / Math.sqrt(squares / v.length + 1e-5f));
            for (int j = 0; j < v.length; j++) normed[j] = gain[j] * (scale * v[j]);
        });
        double[] p = doubles(8192, -1, 1, 5), q = doubles(8192, -1, 1, 6);
        add("correlation", () -> {
            double sp = 0, sq = 0, spp = 0, sqq = 0, spq = 0, m = p.length;
            for (int i = 0; i < p.length; i++) {
                sp += p[i];
                sq += q[i];
                spp += p[i] * p[i];
                sqq += q[i] * q[i];
                spq += p[i] * q[i];
            }
            answer[0] = (m * spq - sp * sq) / Math.sqrt((m * spp - sp * sp) * (m * sqq - sq * sq));
        });
    }
}
