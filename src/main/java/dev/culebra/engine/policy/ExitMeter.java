package dev.culebra.engine.policy;

import java.util.function.LongSupplier;

/**
 * Notices a long call that goes in and out of native code so often that it must be losing to Java. The race between the
 * routes judges whole calls, and so comes too late for this one. Threads share a meter without locks, since it only
 * affects speed.
 */
public final class ExitMeter {
    private static final int ENTRIES_PER_WINDOW = 256;
    /** A way out and back in costs about a tenth of this. */
    private static final long MIN_NANOS_PER_ENTRY = 3000;
    /** It costs far more until HotSpot has compiled the way, so entries that are few iterations apart get this bound. */
    private static final long MIN_NANOS_PER_CLOSE_ENTRY = 20_000;
    /** A call that has lost less time than these windows take is left to the race. */
    private static final int SHORT_WINDOWS = 64;

    private static final long SHORT_LOOP_NANOS = 1000;
    /** So many loops that were too short to gain show that the call has no work for native code. */
    private static final int SHORT_LOOPS = 256;

    private final LongSupplier clock;
    private int entries;
    private int closeEntries;
    private int shortWindows;
    private int shortLoops;
    private long windowStart;

    public ExitMeter(LongSupplier clock) {
        this.clock = clock;
    }

    /** Records an entry, and whether the last one into its loop is known to have been only a few iterations earlier. */
    public void noteEntry(boolean isClose) {
        if (isClose) closeEntries++;
        if (++entries % ENTRIES_PER_WINDOW != 0) return;
        long now = clock.getAsLong();
        long least = 2 * closeEntries > ENTRIES_PER_WINDOW ? MIN_NANOS_PER_CLOSE_ENTRY : MIN_NANOS_PER_ENTRY;
        closeEntries = 0;
        boolean isShort = entries > ENTRIES_PER_WINDOW && now - windowStart < ENTRIES_PER_WINDOW * least;
        shortWindows = isShort ? shortWindows + 1 : Math.max(0, shortWindows - 1);
        windowStart = now;
    }

    /** Records how long a sample of the entries took to finish its loop. One long loop makes up for many short ones. */
    public void noteLoop(long nanos) {
        shortLoops =
                nanos < SHORT_LOOP_NANOS ? shortLoops + 1 : (int) Math.max(0, shortLoops - nanos / MIN_NANOS_PER_ENTRY);
    }

    /** Tells whether Java should finish the call by itself. */
    public boolean isThrashing() {
        return shortWindows >= SHORT_WINDOWS || shortLoops >= SHORT_LOOPS;
    }

    public void noteEndOfCall() {
        if (entries == 0) return;
        entries = 0;
        shortWindows = 0;
        shortLoops = 0;
    }
}
