package dev.culebra.vector.analysis;

import dev.culebra.ir.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A map from the values that one loop defines. It is an array over their ids, which lie close together. */
public final class ValueMap<T> {
    private final int firstId;
    private final @Nullable Object[] entries;

    public ValueMap(LoopBody body) {
        firstId = body.firstId;
        entries = new Object[body.lastId - firstId + 1];
    }

    @SuppressWarnings("unchecked")
    public @Nullable T find(Value value) {
        int place = value.id - firstId;
        return place >= 0 && place < entries.length ? (T) entries[place] : null;
    }

    public T get(Value value) {
        return Objects.requireNonNull(find(value));
    }

    public boolean has(Value value) {
        return find(value) != null;
    }

    public void put(Value value, T entry) {
        entries[value.id - firstId] = entry;
    }
}
