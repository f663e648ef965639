package dev.culebra.vector;

import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** A place that an iteration writes. All stores to it become one, at the end of the trip. */
final class Cell {
    enum Kind {
        /** Its index is closed. */
        STRIDED,
        /** Its index must be computed in the trip. */
        SCATTERED,
        /** A {@link Cursor} or a {@link Tally} sees to it. */
        OWNED,
        /** The partial sums of {@code sumDouble}. */
        SUMS
    }

    final Kind kind;
    /** The first of its stores. */
    final Value store;

    final @Nullable Recurrence owner;

    Cell(Kind kind, Value store, @Nullable Recurrence owner) {
        this.owner = owner;
        this.kind = kind;
        this.store = store;
    }

    Value memory() {
        return store.memory();
    }

    Value index() {
        return store.index();
    }
}
