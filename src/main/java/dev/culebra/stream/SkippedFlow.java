package dev.culebra.stream;

import org.jspecify.annotations.Nullable;

/** A flow without its first elements, which still go through the stages before this one. */
final class SkippedFlow extends Flow.Derived {
    private final long skipped;

    SkippedFlow(Flow upstream, long skipped) {
        super(upstream.kind, upstream);
        this.skipped = skipped;
    }

    @Override
    boolean run(Sink sink) {
        Flow tail = upstream.tail(skipped);
        if (tail != null) return tail.run(sink);
        return upstream.run(new Sink.Gate(sink) {
            private long seen;

            @Override
            boolean drops(@Nullable Object element) {
                return seen++ < skipped;
            }
        });
    }

    @Override
    boolean isSized() {
        return upstream.isSized();
    }

    @Override
    long size() {
        return Math.max(upstream.size() - skipped, 0);
    }

    @Override
    @Nullable
    Flow head(long count) {
        Flow head = upstream.head(skipped + Math.min(count, Long.MAX_VALUE - skipped));
        return head == null ? null : new SkippedFlow(head, skipped);
    }
}
