package dev.culebra.stream;

import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The stages that give one element for each: {@code map} and its kin, the conversions, and {@code peek}. */
class MappedFlow extends Flow.Derived {
    /** A flow that shows each element to a consumer. */
    static final class Peeked extends MappedFlow {
        Peeked(Flow upstream, Object consumer) {
            super(upstream.kind, upstream, consumer);
        }

        @Override
        @Nullable
        Object apply(@Nullable Object element) {
            kind.consume(Objects.requireNonNull(function), element);
            return element;
        }

        @Override
        Flow over(Flow source) {
            return new Peeked(source, Objects.requireNonNull(function));
        }
    }

    /** This is null if elements are only widened or boxed. */
    final @Nullable Object function;

    private final ElementKind from;

    MappedFlow(ElementKind kind, Flow upstream, @Nullable Object function) {
        super(kind, upstream);
        this.function = function;
        from = upstream.kind;
    }

    @Override
    final boolean run(Sink sink) {
        return upstream.run(new Sink.Relay(sink) {
            @Override
            boolean accept(@Nullable Object element) {
                return downstream.accept(apply(element));
            }
        });
    }

    @Nullable
    @SuppressWarnings("NullAway") // Only a stream of objects has null elements.
    Object apply(@Nullable Object element) {
        if (function != null) return from.map(kind, function, element);
        if (kind == ElementKind.OBJECT) return element;
        if (kind == ElementKind.LONG) return (long) (Integer) element;
        return from == ElementKind.INT ? (double) (Integer) element : (double) (Long) element;
    }

    @Override
    final boolean isSized() {
        return upstream.isSized();
    }

    @Override
    final long size() {
        return upstream.size();
    }

    @Override
    final @Nullable Flow head(long count) {
        Flow head = upstream.head(count);
        return head == null ? null : over(head);
    }

    /** Gives the same stage on another flow. */
    Flow over(Flow source) {
        return new MappedFlow(kind, source, function);
    }
}
