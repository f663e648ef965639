package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.Arrays;
import java.util.Random;

/** An int8 scan of every document, cosine re-ranking of the shortlist on float[][], and the best hit. */
public class VectorSearch implements Workload {
    private static final int DOCS = 3000, DIM = 384;

    private float[][] vectors;
    private float[] query;
    private byte[] quantized, quantizedQuery;
    private int[] coarse, shortlist;
    private float[] plainOut, jitOut;

    @Override
    public void setUp(long seed) {
        Random r = new Random(seed);
        vectors = new float[DOCS][DIM];
        quantized = new byte[DOCS * DIM];
        query = new float[DIM];
        quantizedQuery = new byte[DIM];
        for (int d = 0; d < DOCS; d++) fill(r, vectors[d], quantized, d * DIM);
        fill(r, query, quantizedQuery, 0);
        coarse = new int[DOCS];
        shortlist = new int[DOCS];
        plainOut = new float[DOCS + 1];
        jitOut = new float[DOCS + 1];
    }

    private static void fill(Random r, float[] v, byte[] q, int offset) {
        for (int k = 0; k < v.length; k++) {
            v[k] = 2 * r.nextFloat() - 1;
            q[offset + k] = (byte) Math.round(127 * v[k]);
        }
    }

    static int dot(byte[] a, byte[] b, int bOffset) {
        assert bOffset + a.length <= b.length;
        int total = 0;
        for (int k = 0; k < a.length; k++) total += a[k] * b[bOffset + k];
        return total;
    }

    private static void checkDimensions(float[] a, float[] b) {
        if (a.length != b.length)
            throw new IllegalArgumentException("dimensions differ: " + a.length + " and " + b.length);
    }

    static float cosine(float[] a, float[] b) {
        checkDimensions(a, b);
        float ab = 0, aa = 0, bb = 0;
        for (int k = 0; k < a.length; k++) {
            ab = Math.fma(a[k], b[k], ab);
            aa = Math.fma(a[k], a[k], aa);
            bb = Math.fma(b[k], b[k], bb);
        }
        return (float) (ab / Math.sqrt((double) aa * bb));
    }

    /** What a graph index calls, one pair at a time. */
    static float cosineJit(float[] a, float[] b) {
        checkDimensions(a, b);
        double ab = Jit.range(a.length).sumDouble(k -> a[k] * b[k]);
        double aa = Jit.range(a.length).sumDouble(k -> a[k] * a[k]);
        double bb = Jit.range(a.length).sumDouble(k -> b[k] * b[k]);
        return (float) (ab / Math.sqrt(aa * bb));
    }

    @Override
    public Object plain() {
        int top = Integer.MIN_VALUE;
        for (int d = 0; d < DOCS; d++) {
            coarse[d] = dot(quantizedQuery, quantized, d * DIM);
            top = Math.max(top, coarse[d]);
        }
        int found = 0;
        for (int d = 0; d < DOCS; d++) if (coarse[d] >= top / 3) shortlist[found++] = d;
        Arrays.fill(plainOut, 0);
        int best = -1;
        for (int h = 0; h < found; h++) {
            int d = shortlist[h];
            plainOut[d] = (1 + cosine(query, vectors[d])) / 2;
            if (best < 0 || plainOut[d] > plainOut[best]) best = d;
        }
        plainOut[DOCS] = best;
        return plainOut;
    }

    @Override
    public Object jitted() {
        // The loop worth vectorising is the one inside dot(), not the one across d.
        Jit.range(DOCS).forEach(d -> coarse[d] = dot(quantizedQuery, quantized, d * DIM));
        int top = (int) Jit.range(DOCS).maxDouble(d -> coarse[d]);
        int[] hits = Jit.range(DOCS).filter(d -> coarse[d] >= top / 3);
        Arrays.fill(jitOut, 0);
        for (int d : hits) jitOut[d] = (1 + cosineJit(query, vectors[d])) / 2;
        double bestScore = Jit.range(hits.length).maxDouble(h -> jitOut[hits[h]]);
        jitOut[DOCS] = hits[Jit.range(hits.length).filter(h -> jitOut[hits[h]] == bestScore)[0]];
        return jitOut;
    }

    @Override
    public double tolerance() {
        return 1e-5;
    }
}
