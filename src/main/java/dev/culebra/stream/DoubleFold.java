package dev.culebra.stream;

import java.util.DoubleSummaryStatistics;
import java.util.OptionalDouble;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The reductions of a stream of doubles. */
@SuppressWarnings("NullAway") // Only a stream of objects has null elements.
final class DoubleFold extends Sink {
    private final DoubleBinaryOperator operator;
    /** Without an identity to start from, the first element is taken as it is. */
    private final boolean hasIdentity;

    private boolean hasValue;
    private double value;
    private long count;

    private DoubleFold(Object operator, double identity, boolean hasIdentity) {
        this.operator = (DoubleBinaryOperator) operator;
        this.hasIdentity = hasIdentity;
        hasValue = hasIdentity;
        value = identity;
    }

    @Override
    boolean accept(@Nullable Object element) {
        double next = (Double) element;
        value = hasValue ? operator.applyAsDouble(value, next) : next;
        hasValue = true;
        count++;
        return true;
    }

    @Override
    boolean hasPrologue() {
        return !hasIdentity;
    }

    @Override
    boolean isInPrologue() {
        return !hasValue;
    }

    @Override
    void settle() {
        hasValue = true;
    }

    private Object optionalOf(Flow flow) {
        flow.run(this);
        return count == 0 ? OptionalDouble.empty() : OptionalDouble.of(value);
    }

    static double reduce(Flow flow, double identity, Object operator) {
        DoubleFold fold = new DoubleFold(operator, identity, true);
        flow.run(fold);
        return fold.value;
    }

    static Object reduce(Flow flow, Object operator) {
        return new DoubleFold(operator, 0, false).optionalOf(flow);
    }

    static Object min(Flow flow) {
        return new DoubleFold(Combiner.MIN, Double.POSITIVE_INFINITY, true).optionalOf(flow);
    }

    static Object max(Flow flow) {
        return new DoubleFold(Combiner.MAX, Double.NEGATIVE_INFINITY, true).optionalOf(flow);
    }

    static double sum(Flow flow) {
        return CompensatedSum.of(flow).total();
    }

    static Object average(Flow flow) {
        CompensatedSum sum = CompensatedSum.of(flow);
        return sum.count == 0 ? OptionalDouble.empty() : OptionalDouble.of(sum.total() / sum.count);
    }

    static Object summaryStatistics(Flow flow) {
        DoubleSummaryStatistics statistics = new DoubleSummaryStatistics();
        Terminals.forEach(flow, statistics);
        return statistics;
    }
}
