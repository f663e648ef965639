package dev.culebra.engine;

import dev.culebra.bytecode.RangeLoops;
import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The loops of {@link RangeLoops}. Each takes {@code from, to}, then its state if it has one, then the body. */
public enum RangeOperation {
    FOR_EACH("forEach"),
    COUNT("count"),
    FILTER("filter"),
    SUM_LONG("sumLong"),
    MIN_LONG("minLong"),
    MAX_LONG("maxLong"),
    SUM_DOUBLE("sumDouble"),
    MIN_DOUBLE("minDouble"),
    MAX_DOUBLE("maxDouble");

    private final String methodName;

    RangeOperation(String methodName) {
        this.methodName = methodName;
    }

    Method method() {
        for (Method method : RangeLoops.class.getDeclaredMethods()) {
            if (method.getName().equals(methodName)) return method;
        }
        throw new LinkageError("RangeLoops has no " + methodName);
    }

    /** The result of two adjacent ranges, where each began with the operation's identity. */
    @Nullable
    Object combine(@Nullable Object earlier, @Nullable Object later) {
        if (this == FOR_EACH) return null;
        Number a = (Number) Objects.requireNonNull(earlier);
        Number b = (Number) Objects.requireNonNull(later);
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
}
