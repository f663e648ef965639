package dev.culebra.staging;

/**
 * Chooses how many iterations of a loop to stage at once. Native code leaves at the end of each <em>strip</em>, and at any
 * path that only Java can take, and is bound afresh to go on. So the strips follow the distance between those starts,
 * which keeps the work of staging in proportion to the iterations that use it. Threads share this without locks, since
 * any length is correct.
 */
public final class StripSizer {
    private static final int SHORTEST = 64;

    private int lastStart = Integer.MAX_VALUE;
    private int length = Integer.MAX_VALUE;

    /** Gives the end of a strip, which is at most {@code limit}. Any other end is a multiple of {@code unit}, a power of two, from the start. */
    public int endOf(int start, int limit, int longest, int unit) {
        long chosen = start > lastStart ? 2L * ((long) start - lastStart) : length;
        int bounded = Math.clamp(chosen, SHORTEST, longest);
        // A kernel that always starts at one place writes nothing that threads share.
        if (lastStart != start) lastStart = start;
        if (length != bounded) length = bounded;
        return (int) Math.min(limit, start + (long) (bounded + unit - 1 & -unit));
    }
}
