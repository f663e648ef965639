package dev.culebra.stream;

import java.util.LongSummaryStatistics;
import java.util.OptionalDouble;
import java.util.OptionalLong;
import java.util.function.LongBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The reductions of a stream of longs. */
@SuppressWarnings("NullAway") // Only a stream of objects has null elements.
final class LongFold extends Sink {
    private final LongBinaryOperator operator;
    /** Without an identity to start from, the first element is taken as it is. */
    private final boolean hasIdentity;

    private boolean hasValue;
    private long value;
    private long count;

    private LongFold(Object operator, long identity, boolean hasIdentity) {
        this.operator = (LongBinaryOperator) operator;
        this.hasIdentity = hasIdentity;
        hasValue = hasIdentity;
        value = identity;
    }

    @Override
    boolean accept(@Nullable Object element) {
        long next = (Long) element;
        value = hasValue ? operator.applyAsLong(value, next) : next;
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
        return count == 0 ? OptionalLong.empty() : OptionalLong.of(value);
    }

    static long reduce(Flow flow, long identity, Object operator) {
        LongFold fold = new LongFold(operator, identity, true);
        flow.run(fold);
        return fold.value;
    }

    static Object reduce(Flow flow, Object operator) {
        return new LongFold(operator, 0, false).optionalOf(flow);
    }

    static Object min(Flow flow) {
        return new LongFold(Combiner.MIN, Long.MAX_VALUE, true).optionalOf(flow);
    }

    static Object max(Flow flow) {
        return new LongFold(Combiner.MAX, Long.MIN_VALUE, true).optionalOf(flow);
    }

    static long sum(Flow flow) {
        return reduce(flow, 0, Combiner.SUM);
    }

    static Object average(Flow flow) {
        LongFold sum = new LongFold(Combiner.SUM, 0, true);
        flow.run(sum);
        return sum.count == 0 ? OptionalDouble.empty() : OptionalDouble.of((double) sum.value / sum.count);
    }

    static Object summaryStatistics(Flow flow) {
        LongSummaryStatistics statistics = new LongSummaryStatistics();
        Terminals.forEach(flow, statistics);
        return statistics;
    }
}
