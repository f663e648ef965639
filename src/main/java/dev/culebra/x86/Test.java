package dev.culebra.x86;

import dev.culebra.x86.asm.Condition;

/**
 * A reading of the flags. Floats need the parity flag too, since a NaN sets the zero flag: with {@code heedsParity},
 * {@code E} means equal and ordered, and {@code NE} means unequal or unordered.
 */
record Test(Condition condition, boolean heedsParity) {
    static Test of(Condition condition) {
        return new Test(condition, false);
    }

    Test negated() {
        return new Test(condition.negated(), heedsParity);
    }
}
