package dev.culebra.stream;

import org.jspecify.annotations.Nullable;

/** Takes the elements of a {@link Flow}, one at a time. */
abstract class Sink {
    /** Takes an element, and tells whether more are wanted. */
    abstract boolean accept(@Nullable Object element);

    /** Tells whether it may ever want no more. */
    boolean mayStop() {
        return false;
    }

    /**
     * Tells whether it treats the first elements in a way of their own. Those get a loop to themselves, so that the loop
     * over the others has no state that would keep it out of lanes.
     */
    boolean hasPrologue() {
        return false;
    }

    boolean isInPrologue() {
        return false;
    }

    /** Is called once the prologue is over. It changes nothing, but makes that plain to the translator. */
    void settle() {}

    /** A sink that passes elements on to another. */
    abstract static class Relay extends Sink {
        final Sink downstream;

        Relay(Sink downstream) {
            this.downstream = downstream;
        }

        @Override
        boolean mayStop() {
            return downstream.mayStop();
        }

        @Override
        boolean hasPrologue() {
            return downstream.hasPrologue();
        }

        @Override
        boolean isInPrologue() {
            return downstream.isInPrologue();
        }

        @Override
        void settle() {
            downstream.settle();
        }
    }

    /** A sink that drops elements until it opens, and from then on passes all. */
    abstract static class Gate extends Relay {
        private boolean isOpen;

        Gate(Sink downstream) {
            super(downstream);
        }

        abstract boolean drops(@Nullable Object element);

        @Override
        final boolean accept(@Nullable Object element) {
            if (!isOpen && drops(element)) return true;
            isOpen = true;
            return downstream.accept(element);
        }

        @Override
        final boolean hasPrologue() {
            return true;
        }

        @Override
        final boolean isInPrologue() {
            return !isOpen || downstream.isInPrologue();
        }

        @Override
        final void settle() {
            isOpen = true;
            downstream.settle();
        }
    }

    /** A sink that may end its own flow while the next one still wants more, from the flow that follows in a flatMap. */
    abstract static class Valve extends Relay {
        boolean isWanted = true;

        Valve(Sink downstream) {
            super(downstream);
        }

        @Override
        final boolean mayStop() {
            return true;
        }

        final boolean pass(@Nullable Object element) {
            if (downstream.accept(element)) return true;
            isWanted = false;
            return false;
        }
    }
}
