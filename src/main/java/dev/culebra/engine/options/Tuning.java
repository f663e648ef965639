package dev.culebra.engine.options;

import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The threshold and the clock that an engine's policy goes by. Only tests change them.
 *
 * @param hotCalls after so many calls, a version gets a generated binder
 * @param clock in nanoseconds
 * @param forcedExits picks instructions, by a hash of their place, at which native code must leave for no reason
 */
public record Tuning(
        int hotCalls, LongSupplier clock, @Nullable LongPredicate forcedExits) {
    public static final Tuning DEFAULT = new Tuning(
            500,
            new LongSupplier() {
                @Override
                public long getAsLong() {
                    return System.nanoTime();
                }
            },
            null);

    public long now() {
        return clock.getAsLong();
    }
}
