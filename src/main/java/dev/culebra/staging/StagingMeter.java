package dev.culebra.staging;

/**
 * Adds up the time that each thread spends on staging large data. A loop that leaves native code is staged afresh each
 * time that it comes back, so the engine uses this to see when that costs more than the loop gains.
 */
public final class StagingMeter {
    private static final ThreadLocal<long[]> NANOS = new ThreadLocal<>();

    private StagingMeter() {}

    /** Gives this thread's total so far. */
    public static long nanos() {
        long[] total = NANOS.get();
        return total == null ? 0 : total[0];
    }

    static void addSince(long start) {
        if (NANOS.get() == null) NANOS.set(new long[1]);
        NANOS.get()[0] += System.nanoTime() - start;
    }

    /** Tells whether staging took so much of some time that Java would have done the rest sooner. */
    public static boolean dominates(long stagingNanos, long elapsedNanos) {
        return 3 * stagingNanos > 2 * elapsedNanos;
    }
}
