package dev.culebra.stream;

import java.util.IntSummaryStatistics;
import java.util.OptionalInt;
import java.util.function.IntBinaryOperator;
import org.jspecify.annotations.Nullable;

/** The reductions of a stream of ints. */
@SuppressWarnings("NullAway") // Only a stream of objects has null elements.
final class IntFold extends Sink {
    private final IntBinaryOperator operator;
    /** Without an identity to start from, the first element is taken as it is. */
    private final boolean hasIdentity;

    private boolean hasValue;
    private int value;
    private long count;

    private IntFold(Object operator, int identity, boolean hasIdentity) {
        this.operator = (IntBinaryOperator) operator;
        this.hasIdentity = hasIdentity;
        hasValue = hasIdentity;
        value = identity;
    }

    @Override
    boolean accept(@Nullable Object element) {
        int next = (Integer) element;
        value = hasValue ? operator.applyAsInt(value, next) : next;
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
        return count == 0 ? OptionalInt.empty() : OptionalInt.of(value);
    }

    static int reduce(Flow flow, int identity, Object operator) {
        IntFold fold = new IntFold(operator, identity, true);
        flow.run(fold);
        return fold.value;
    }

    static Object reduce(Flow flow, Object operator) {
        return new IntFold(operator, 0, false).optionalOf(flow);
    }

    static Object min(Flow flow) {
        return new IntFold(Combiner.MIN, Integer.MAX_VALUE, true).optionalOf(flow);
    }

    static Object max(Flow flow) {
        return new IntFold(Combiner.MAX, Integer.MIN_VALUE, true).optionalOf(flow);
    }

    static int sum(Flow flow) {
        return reduce(flow, 0, Combiner.SUM);
    }

    static Object average(Flow flow) {
        return LongFold.average(new MappedFlow(ElementKind.LONG, flow, null));
    }

    static Object summaryStatistics(Flow flow) {
        IntSummaryStatistics statistics = new IntSummaryStatistics();
        Terminals.forEach(flow, statistics);
        return statistics;
    }
}
