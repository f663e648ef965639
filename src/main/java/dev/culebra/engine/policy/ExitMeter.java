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
    /** A call that has lost less time than these windows take is left to the race. */
    private static final int SHORT_WINDOWS = 64;

    private final LongSupplier clock;
    private int entries;
    private int shortWindows;
    private long windowStart;

    public ExitMeter(LongSupplier clock) {
        this.clock = clock;
    }

    public void noteEntry() {
        if (++entries % ENTRIES_PER_WINDOW != 0) return;
        long now = clock.getAsLong();
        boolean isShort = entries > ENTRIES_PER_WINDOW && now - windowStart < ENTRIES_PER_WINDOW * MIN_NANOS_PER_ENTRY;
        shortWindows = isShort ? shortWindows + 1 : Math.max(0, shortWindows - 1);
        windowStart = now;
    }

    /** Tells whether Java should finish the call by itself. */
    public boolean isThrashing() {
        return shortWindows >= SHORT_WINDOWS;
    }

    public void noteEndOfCall() {
        if (entries == 0) return;
        entries = 0;
        shortWindows = 0;
    }
}
