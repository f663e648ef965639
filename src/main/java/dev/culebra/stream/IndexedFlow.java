package dev.culebra.stream;

import dev.culebra.classfile.NativeOnly;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** The elements at some indices of a container, or those indices themselves. */
class IndexedFlow extends Flow {
    /** Where the element at an index comes from. */
    enum Backing {
        INDEX,
        /** This lets a range end with the largest int. */
        NEXT_INDEX,
        ONE_ELEMENT,
        ARRAY,
        LIST,
        STRING
    }

    /** A flow over a list whose size can change. */
    static final class OfResizableList extends IndexedFlow implements NativeOnly {
        OfResizableList(Object list, int from, int to) {
            super(ElementKind.OBJECT, Backing.LIST, list, from, to);
        }

        @Override
        Flow part(int start, int end) {
            return new OfResizableList(Objects.requireNonNull(container), start, end);
        }
    }

    final @Nullable Object container;
    private final Backing backing;
    private final int from;
    /** This is never below {@link #from}. */
    private final int to;

    IndexedFlow(ElementKind kind, Backing backing, @Nullable Object container, int from, int to) {
        super(kind);
        this.backing = backing;
        this.container = container;
        this.from = from;
        this.to = to;
    }

    @Override
    final boolean run(Sink sink) {
        int i = from;
        int end = to;
        if (sink.hasPrologue()) {
            for (; sink.isInPrologue(); i++) {
                if (i == end) return true;
                if (!sink.accept(at(i))) return false;
            }
            sink.settle();
        }
        for (; i < end; i++) if (!sink.accept(at(i))) return false;
        return true;
    }

    @SuppressWarnings("NullAway") // The backing tells whether there is a container.
    private @Nullable Object at(int index) {
        return switch (backing) {
            case INDEX -> index;
            case NEXT_INDEX -> index + 1;
            case ONE_ELEMENT -> container;
            case ARRAY -> kind.load(container, index);
            case LIST -> ((List<?>) container).get(index);
            case STRING -> (int) ((String) container).charAt(index);
        };
    }

    @Override
    final boolean isSized() {
        return true;
    }

    @Override
    final long size() {
        return Integer.toUnsignedLong(to - from);
    }

    @Override
    final Flow head(long count) {
        return part(from, after(count));
    }

    @Override
    final Flow tail(long skipped) {
        return part(after(skipped), to);
    }

    private int after(long count) {
        return from + (int) Math.min(count, size());
    }

    Flow part(int start, int end) {
        return new IndexedFlow(kind, backing, container, start, end);
    }
}
