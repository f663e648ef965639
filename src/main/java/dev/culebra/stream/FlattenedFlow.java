package dev.culebra.stream;

import org.jspecify.annotations.Nullable;

/** The elements of the stream that a function gives for each element. */
public final class FlattenedFlow extends Flow.Derived {
    private final Object function;

    FlattenedFlow(ElementKind kind, Flow upstream, Object function) {
        super(kind, upstream);
        this.function = function;
    }

    @Override
    boolean run(Sink sink) {
        ElementKind from = upstream.kind;
        boolean mayStop = upstream.mayStop() || sink.mayStop();
        return upstream.run(new Sink.Relay(sink) {
            @Override
            boolean accept(@Nullable Object element) {
                Object inner = from.map(ElementKind.OBJECT, function, element);
                if (inner == null) return true;
                return flowOf(inner, mayStop).run(downstream);
            }
        });
    }

    @Override
    boolean flattens() {
        return true;
    }

    /** The translator knows this by name, and takes the flow out of a stream that the kernel has made. */
    static Flow flowOf(Object stream, boolean mayStop) {
        return new ForeignFlow(stream, mayStop);
    }
}
