package dev.culebra.x86.mir;

import dev.culebra.x86.asm.Condition;

/**
 * A reading of the flags. Floats need the parity flag too, since a NaN sets the zero flag: with {@code heedsParity},
 * {@code E} means equal and ordered, and {@code NE} means unequal or unordered.
 */
public record FlagReading(Condition condition, boolean heedsParity) {
    public static FlagReading of(Condition condition) {
        return new FlagReading(condition, false);
    }

    public FlagReading negated() {
        return new FlagReading(condition.negated(), heedsParity);
    }
}
