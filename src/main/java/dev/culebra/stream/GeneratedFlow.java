package dev.culebra.stream;

import org.jspecify.annotations.Nullable;

/** What a supplier gives, so many times or without end. */
final class GeneratedFlow extends Flow {
    private final Object supplier;
    /** This gives the indices, which only count the calls. It is null if there is no end. */
    private final @Nullable Flow counter;

    private final boolean isSized;

    GeneratedFlow(ElementKind kind, Object supplier, @Nullable Flow counter, boolean isSized) {
        super(kind);
        this.supplier = supplier;
        this.counter = counter;
        this.isSized = isSized;
    }

    @Override
    boolean run(Sink sink) {
        Sink calls = new Sink.Relay(sink) {
            @Override
            boolean accept(@Nullable Object index) {
                return downstream.accept(kind.supply(supplier));
            }
        };
        if (counter != null) return counter.run(calls);
        while (true) if (!calls.accept(null)) return false;
    }

    @Override
    boolean isSized() {
        return isSized;
    }

    @Override
    long size() {
        return counter == null ? Long.MAX_VALUE : counter.size();
    }

    /** A generator's stream that does not know its size has a limit in it. */
    @Override
    boolean mayStop() {
        return counter != null && !isSized;
    }

    @Override
    Flow head(long count) {
        return new GeneratedFlow(
                kind, supplier, counter == null ? new LongRangeFlow(0, count) : counter.head(count), isSized);
    }
}
