package dev.culebra.stream;

import java.util.Comparator;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The reductions of a stream of objects. */
@SuppressWarnings({"unchecked", "NullAway"}) // The user's functions say for themselves whether they take null.
abstract class ObjectFold extends Sink {
    private @Nullable Object value;
    private boolean hasValue;

    abstract @Nullable Object combine(@Nullable Object earlier, @Nullable Object later);

    @Override
    final boolean accept(@Nullable Object element) {
        value = hasValue ? combine(value, element) : element;
        hasValue = true;
        return true;
    }

    private Object optionalOf(Flow flow) {
        flow.run(this);
        return hasValue ? Optional.of(value) : Optional.empty();
    }

    private static ObjectFold by(Object operator) {
        return new ObjectFold() {
            @Override
            Object combine(@Nullable Object earlier, @Nullable Object later) {
                return ((BiFunction<Object, Object, ?>) operator).apply(earlier, later);
            }
        };
    }

    static @Nullable Object reduce(Flow flow, @Nullable Object identity, Object operator) {
        ObjectFold fold = by(operator);
        fold.accept(identity);
        flow.run(fold);
        return fold.value;
    }

    /** Only a parallel stream has use for the combiner. */
    static @Nullable Object reduce(Flow flow, @Nullable Object identity, Object accumulator, Object combiner) {
        return reduce(flow, identity, accumulator);
    }

    static Object reduce(Flow flow, Object operator) {
        return by(operator).optionalOf(flow);
    }

    static Object min(Flow flow, Object comparator) {
        return best(flow, (Comparator<Object>) comparator, true);
    }

    static Object max(Flow flow, Object comparator) {
        return best(flow, (Comparator<Object>) comparator, false);
    }

    /** The first of equal elements wins. */
    private static Object best(Flow flow, Comparator<Object> comparator, boolean wantsLeast) {
        ObjectFold fold = new ObjectFold() {
            @Override
            Object combine(@Nullable Object earlier, @Nullable Object later) {
                int order = comparator.compare(earlier, later);
                return (wantsLeast ? order <= 0 : order >= 0) ? earlier : later;
            }
        };
        return fold.optionalOf(flow);
    }
}
