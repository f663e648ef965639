package dev.culebra.stream;

import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;

/** The operators of the reductions that streams have by name. */
enum Combiner implements IntBinaryOperator, LongBinaryOperator, DoubleBinaryOperator {
    SUM,
    MIN,
    MAX;

    @Override
    public int applyAsInt(int a, int b) {
        return this == SUM ? a + b : this == MIN ? Math.min(a, b) : Math.max(a, b);
    }

    @Override
    public long applyAsLong(long a, long b) {
        return this == SUM ? a + b : this == MIN ? Math.min(a, b) : Math.max(a, b);
    }

    @Override
    public double applyAsDouble(double a, double b) {
        return this == SUM ? a + b : this == MIN ? Math.min(a, b) : Math.max(a, b);
    }
}
