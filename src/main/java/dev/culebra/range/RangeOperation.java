package dev.culebra.range;

import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The one description of each operation of {@code Range}: its loop in {@link RangeLoops}, its identity, how two results
 * combine, and in which order. A loop takes {@code from, to}, then its state if it has one, then the body.
 */
public enum RangeOperation {
    FOR_EACH("forEach", null),
    COUNT("count", 0),
    FILTER("filter", 0),
    SUM_LONG("sumLong", 0L),
    MIN_LONG("minLong", Long.MAX_VALUE),
    MAX_LONG("maxLong", Long.MIN_VALUE),
    SUM_DOUBLE("sumDouble", 0.0),
    MIN_DOUBLE("minDouble", Double.POSITIVE_INFINITY),
    MAX_DOUBLE("maxDouble", Double.NEGATIVE_INFINITY);

    /** The name of the method, in both {@code Range} and {@link RangeLoops}. */
    private final String methodName;

    @SuppressWarnings("ImmutableEnumChecker") // A box is immutable.
    private final @Nullable Number identity;

    RangeOperation(String methodName, @Nullable Number identity) {
        this.methodName = methodName;
        this.identity = identity;
    }

    /** Gives null if no operation has that name. */
    public static @Nullable RangeOperation named(String methodName) {
        for (RangeOperation operation : values()) {
            if (operation.methodName.equals(methodName)) return operation;
        }
        return null;
    }

    public Method method() {
        return methodNamed(methodName);
    }

    /** Gives a method of {@link RangeLoops}. */
    public static Method methodNamed(String methodName) {
        for (Method method : RangeLoops.class.getDeclaredMethods()) {
            if (method.getName().equals(methodName)) return method;
        }
        throw new LinkageError("RangeLoops has no " + methodName);
    }

    public boolean hasState() {
        return identity != null;
    }

    /** Gives the state that a loop starts with, which is also the result of an empty range. */
    public Number identity() {
        return Objects.requireNonNull(identity);
    }

    /** A range may be cut only at multiples of this from its start, or the result would change. */
    public int block() {
        return this == SUM_DOUBLE ? RangeLoops.BLOCK : 1;
    }

    /** Why the parts of a range must run one after another; empty if their results can be combined. */
    public String whyInOrder() {
        return this == FILTER ? "a filter's place in its output depends on every earlier index" : "";
    }

    /** Gives the result of two adjacent parts, of which the later began with the identity. */
    public @Nullable Object combine(@Nullable Object earlier, @Nullable Object later) {
        if (!(earlier instanceof Number a && later instanceof Number b)) return null;
        return switch (this) {
            case COUNT -> a.intValue() + b.intValue();
            case SUM_LONG -> a.longValue() + b.longValue();
            case MIN_LONG -> Math.min(a.longValue(), b.longValue());
            case MAX_LONG -> Math.max(a.longValue(), b.longValue());
            case SUM_DOUBLE -> a.doubleValue() + b.doubleValue();
            case MIN_DOUBLE -> Math.min(a.doubleValue(), b.doubleValue());
            case MAX_DOUBLE -> Math.max(a.doubleValue(), b.doubleValue());
            case FOR_EACH, FILTER -> throw new IllegalStateException(this + " has no results to combine");
        };
    }

    /** Gives the state after an index whose body gave a value, with an int for a boolean. A filter fills {@code out}. */
    public @Nullable Object accumulate(
            @Nullable Object state, int index, @Nullable Object value, @Nullable Object out) {
        if (this != FILTER) return combine(state, value);
        int count = (int) Objects.requireNonNull(state);
        if ((int) Objects.requireNonNull(value) != 0) ((int[]) Objects.requireNonNull(out))[count++] = index;
        return count;
    }
}
