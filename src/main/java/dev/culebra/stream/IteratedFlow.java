package dev.culebra.stream;

import org.jspecify.annotations.Nullable;

/** A seed, and what a function makes of each element in turn. The function runs only once the next element is wanted. */
final class IteratedFlow extends Flow {
    private final @Nullable Object seed;
    /** This is null if the flow has no end of its own. */
    private final @Nullable Object condition;

    private final Object function;

    IteratedFlow(ElementKind kind, @Nullable Object seed, @Nullable Object condition, Object function) {
        super(kind);
        this.seed = seed;
        this.condition = condition;
        this.function = function;
    }

    @Override
    boolean run(Sink sink) {
        for (Object x = seed; condition == null || kind.test(condition, x); x = kind.map(kind, function, x)) {
            if (!sink.accept(x)) return false;
        }
        return true;
    }
}
