package dev.culebra.translate.jdk;

import dev.culebra.ir.Function;
import org.jspecify.annotations.Nullable;

/** What a kernel needs of a formula that it calls. The field {@code kernel} of a {@code Formula} holds one. */
public interface InlinableFormula {
    int variableCount();

    /** Says why no call of it can be inlined, or gives an empty string. */
    String obstacle();

    /**
     * Gives a pure function from so many doubles to the value of a row, with the bits of the formula's own code. Gives
     * null if there is an {@link #obstacle}, or if the formula does not take so many values.
     */
    @Nullable
    Function functionOf(int values);
}
