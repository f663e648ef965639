package dev.culebra.engine.options;

import java.util.function.LongSupplier;

/**
 * The threshold and the clock that an engine's policy goes by. Only tests change them.
 *
 * @param hotCalls after so many calls, a version gets a generated binder
 * @param clock in nanoseconds
 */
public record Tuning(int hotCalls, LongSupplier clock) {
    public static final Tuning DEFAULT = new Tuning(500, new LongSupplier() {
        @Override
        public long getAsLong() {
            return System.nanoTime();
        }
    });

    public long now() {
        return clock.getAsLong();
    }
}
