package dev.culebra.ir;

import dev.culebra.properties.Choices;

/** Makes the targets of random branches. Their probabilities have nothing to do with the data, as no result may. */
public final class RandomWays {
    private RandomWays() {}

    public static Block next(Choices random, Builder b) {
        return b.block(random.oneOf(Double.NaN, Double.NaN, 0.5, 0.5, 1.0, 0.05, 0.001, 0.0));
    }
}
