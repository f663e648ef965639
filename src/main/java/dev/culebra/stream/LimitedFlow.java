package dev.culebra.stream;

import org.jspecify.annotations.Nullable;

/** The first elements of a flow. No element is made beyond the last of them. */
final class LimitedFlow extends Flow.Derived {
    private final long limit;

    LimitedFlow(Flow upstream, long limit) {
        super(upstream.kind, upstream);
        this.limit = limit;
    }

    @Override
    boolean run(Sink sink) {
        if (limit == 0) return true;
        Flow head = upstream.head(limit);
        if (head != null) return head.run(sink);
        Sink.Valve valve = new Sink.Valve(sink) {
            private long left = limit;

            @Override
            boolean accept(@Nullable Object element) {
                if (!pass(element)) return false;
                return --left > 0;
            }
        };
        upstream.run(valve);
        return valve.isWanted;
    }

    @Override
    boolean isSized() {
        return upstream.isSized();
    }

    @Override
    long size() {
        return Math.min(upstream.size(), limit);
    }

    @Override
    Flow head(long count) {
        return new LimitedFlow(upstream, Math.min(limit, count));
    }

    @Override
    boolean mayStop() {
        return true;
    }
}
