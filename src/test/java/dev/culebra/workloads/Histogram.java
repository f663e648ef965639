package dev.culebra.workloads;

import dev.culebra.Jit;
import java.util.Arrays;
import java.util.Random;

/** Latency samples with gaps (NaN): range, equal-width bins, SLO buckets by binary search, then cumulative counts. */
public class Histogram implements Workload {
    private static final int SAMPLES = 60_000, BINS = 256;
    private static final double[] SLO_BOUNDS = {1, 2.5, 5, 10, 25, 50, 100, 250, 500};

    record Axis(double min, double max, int bins) {
        Axis {
            if (!(min < max)) throw new IllegalArgumentException("empty range [" + min + ", " + max + "]");
        }

        int binOf(double v) {
            return Math.min(bins - 1, (int) Math.floor((v - min) / (max - min) * bins));
        }
    }

    private double[] samples;
    private int missing;
    private long[] plainOut, jitOut; // BINS cumulative counts, the SLO buckets, the number missing

    @Override
    public void setUp(long seed) {
        Random r = new Random(seed);
        samples = new double[SAMPLES];
        for (int i = 0; i < SAMPLES; i++)
            samples[i] = r.nextInt(100) == 0 ? Double.NaN : Math.exp(3 + r.nextGaussian());
        plainOut = new long[BINS + SLO_BOUNDS.length + 2];
        jitOut = new long[plainOut.length];
    }

    private void record(long[] counts, Axis axis, double v) {
        if (Double.isNaN(v)) {
            missing++;
            return;
        }
        counts[axis.binOf(v)]++;
        int at = Arrays.binarySearch(SLO_BOUNDS, v);
        counts[BINS + (at >= 0 ? at : -at - 1)]++;
    }

    @Override
    public Object plain() {
        Arrays.fill(plainOut, 0);
        missing = 0;
        double min = Double.POSITIVE_INFINITY, max = Double.NEGATIVE_INFINITY;
        for (double v : samples) {
            if (v < min) min = v;
            if (v > max) max = v;
        }
        Axis axis = new Axis(min, max, BINS);
        for (double v : samples) record(plainOut, axis, v);
        for (int b = 1; b < BINS; b++) plainOut[b] += plainOut[b - 1];
        plainOut[plainOut.length - 1] = missing;
        return plainOut;
    }

    @Override
    public Object jitted() {
        Arrays.fill(jitOut, 0);
        missing = 0;
        double min = Jit.range(samples.length)
                .minDouble(i -> Double.isNaN(samples[i]) ? Double.POSITIVE_INFINITY : samples[i]);
        double max = Jit.range(samples.length)
                .maxDouble(i -> Double.isNaN(samples[i]) ? Double.NEGATIVE_INFINITY : samples[i]);
        Axis axis = new Axis(min, max, BINS);
        Jit.range(samples.length)
                .forEach(i -> record(jitOut, axis, samples[i])); // colliding increments and a field write
        Jit.range(BINS - 1).forEach(b -> jitOut[b + 1] += jitOut[b]); // prefix sum: each iteration needs the one before
        jitOut[jitOut.length - 1] = missing;
        return jitOut;
    }
}
