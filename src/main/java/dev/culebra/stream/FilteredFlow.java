package dev.culebra.stream;

import org.jspecify.annotations.Nullable;

/** The stages that a predicate steers. */
final class FilteredFlow extends Flow.Derived {
    /** Which elements pass. */
    enum Passing {
        EACH_MATCH,
        WHILE_MATCHING,
        FROM_FIRST_MISMATCH
    }

    private final Passing passing;
    private final Object predicate;

    FilteredFlow(Flow upstream, Passing passing, Object predicate) {
        super(upstream.kind, upstream);
        this.passing = passing;
        this.predicate = predicate;
    }

    @Override
    boolean run(Sink sink) {
        return switch (passing) {
            case EACH_MATCH -> filter(sink);
            case WHILE_MATCHING -> takeWhile(sink);
            case FROM_FIRST_MISMATCH -> dropWhile(sink);
        };
    }

    private boolean filter(Sink sink) {
        return upstream.run(new Sink.Relay(sink) {
            @Override
            boolean accept(@Nullable Object element) {
                if (!kind.test(predicate, element)) return true;
                return downstream.accept(element);
            }
        });
    }

    private boolean takeWhile(Sink sink) {
        Sink.Valve valve = new Sink.Valve(sink) {
            @Override
            boolean accept(@Nullable Object element) {
                if (!kind.test(predicate, element)) return false;
                return pass(element);
            }
        };
        upstream.run(valve);
        return valve.isWanted;
    }

    private boolean dropWhile(Sink sink) {
        return upstream.run(new Sink.Gate(sink) {
            @Override
            boolean drops(@Nullable Object element) {
                return kind.test(predicate, element);
            }
        });
    }

    @Override
    boolean mayStop() {
        return passing == Passing.WHILE_MATCHING || upstream.mayStop();
    }
}
