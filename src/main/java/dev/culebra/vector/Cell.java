package dev.culebra.vector;

import dev.culebra.ir.Value;

/** A place that an iteration writes. All stores to it become one, at the end of the trip. */
final class Cell {
    enum Kind {
        /** Its index is closed. */
        STRIDED,
        /** Its index must be computed in the trip. */
        SCATTERED,
        /** Its index is a {@link Cursor}. */
        PACKED,
        /** The partial sums of {@code sumDouble}. */
        SUMS
    }

    final Kind kind;
    /** The first of its stores. */
    final Value store;

    Cell(Kind kind, Value store) {
        this.kind = kind;
        this.store = store;
    }

    Value memory() {
        return store.args[0];
    }

    Value index() {
        return store.args[1];
    }
}
