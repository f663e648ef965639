package dev.culebra.vector;

import dev.culebra.ir.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A map from the values that one loop defines. It is an array over their ids, which lie close together. */
final class ValueMap<T> {
    private final int firstId;
    private final @Nullable Object[] entries;

    ValueMap(Body body) {
        firstId = body.firstId;
        entries = new Object[body.lastId - firstId + 1];
    }

    @SuppressWarnings("unchecked")
    @Nullable
    T find(Value value) {
        int place = value.id - firstId;
        return place >= 0 && place < entries.length ? (T) entries[place] : null;
    }

    T get(Value value) {
        return Objects.requireNonNull(find(value));
    }

    boolean has(Value value) {
        return find(value) != null;
    }

    void put(Value value, T entry) {
        entries[value.id - firstId] = entry;
    }
}
