package dev.culebra.vector.analysis;

import dev.culebra.ir.Value;

/** The stores of an iteration that go to one place. They become one store, at the end of the trip. */
public final class StoreGroup {
    public enum Indexing {
        /** The index is a closed value. */
        STRIDED,
        /** The index must be computed in the trip. */
        SCATTERED,
        /** A recurrence makes the store in its own way. */
        OWNED
    }

    public final Indexing indexing;

    /** This is the first of the stores. */
    public final Value store;

    public StoreGroup(Indexing indexing, Value store) {
        this.indexing = indexing;
        this.store = store;
    }

    public Value memory() {
        return store.memory();
    }

    public Value index() {
        return store.index();
    }
}
