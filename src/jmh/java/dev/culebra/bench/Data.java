package dev.culebra.bench;

import java.util.SplittableRandom;

/** Seeded input arrays. */
final class Data {
    /** The usual length: enough to hide the cost of a call, and little enough to stay in the L2 cache. */
    static final int N = 16_384;

    private final SplittableRandom random = new SplittableRandom(1914);
    private final int length;

    Data() {
        this(N);
    }

    Data(int length) {
        this.length = length;
    }

    double[] doubles(double low, double high) {
        return random.doubles(length, low, high).toArray();
    }

    float[] floats() {
        float[] values = new float[length];
        for (int i = 0; i < length; i++) values[i] = random.nextFloat();
        return values;
    }

    long[] longs(long low, long high) {
        return random.longs(length, low, high).toArray();
    }

    int[] ints(int low, int high) {
        return random.ints(length, low, high).toArray();
    }

    byte[] bytes() {
        byte[] values = new byte[length];
        random.nextBytes(values);
        return values;
    }
}
