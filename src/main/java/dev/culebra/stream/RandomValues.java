package dev.culebra.stream;

import java.util.function.DoubleSupplier;
import java.util.function.IntSupplier;
import java.util.function.LongSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The elements of a generator's {@code ints}, {@code longs} or {@code doubles}. */
@SuppressWarnings("NullAway") // The bounds are both null, for a stream that has none, or neither is.
final class RandomValues implements IntSupplier, LongSupplier, DoubleSupplier {
    private final RandomGenerator generator;
    private final @Nullable Object origin;
    private final @Nullable Object bound;

    RandomValues(Object generator, @Nullable Object origin, @Nullable Object bound) {
        this.generator = (RandomGenerator) generator;
        this.origin = origin;
        this.bound = bound;
    }

    @Override
    public int getAsInt() {
        return origin == null ? generator.nextInt() : generator.nextInt((Integer) origin, (Integer) bound);
    }

    @Override
    public long getAsLong() {
        return origin == null ? generator.nextLong() : generator.nextLong((Long) origin, (Long) bound);
    }

    @Override
    public double getAsDouble() {
        return origin == null ? generator.nextDouble() : generator.nextDouble((Double) origin, (Double) bound);
    }
}
