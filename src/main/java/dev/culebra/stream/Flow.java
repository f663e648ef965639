package dev.culebra.stream;

import org.jspecify.annotations.Nullable;

/** A source of elements, with the stages that have been applied to it. */
public abstract class Flow {
    public final ElementKind kind;

    Flow(ElementKind kind) {
        this.kind = kind;
    }

    /** Pushes the elements into a sink for as long as it wants them, and tells whether it still does. */
    abstract boolean run(Sink sink);

    /** Tells whether the JDK would know the number of elements without running the stages. */
    boolean isSized() {
        return false;
    }

    /** Gives the number of elements, if the flow {@link #isSized}. */
    long size() {
        return 0;
    }

    /** Gives a flow of the first elements that needs no count of its own, or null. The number is positive. */
    @Nullable
    Flow head(long count) {
        return null;
    }

    /** Gives a flow without the first elements, or null unless it takes no code of the user's to make them. */
    @Nullable
    Flow tail(long skipped) {
        return null;
    }

    /** Tells whether some stage may end it early. */
    boolean mayStop() {
        return false;
    }

    /** Tells whether some stage is a flatMap. */
    boolean flattens() {
        return false;
    }

    /** A flow that is made from another. */
    abstract static class Derived extends Flow {
        final Flow upstream;

        Derived(ElementKind kind, Flow upstream) {
            super(kind);
            this.upstream = upstream;
        }

        @Override
        boolean mayStop() {
            return upstream.mayStop();
        }

        @Override
        boolean flattens() {
            return upstream.flattens();
        }
    }
}
