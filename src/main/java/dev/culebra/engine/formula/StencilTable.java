package dev.culebra.engine.formula;

import dev.culebra.backend.Stencil;
import org.jspecify.annotations.Nullable;

/** A hash table from keys to stencils. One thread at a time may add to it, while any others look. */
final class StencilTable {
    private record Entry(
            long key, Stencil stencil, @Nullable Entry next) {}

    /** There are a few thousand kinds of stencil, and few programs need more than a hundred. */
    private static final int BITS = 10;

    /** An entry is immutable, so a reader that races with a writer sees all of it or nothing. */
    private final @Nullable Entry[] buckets = new Entry[1 << BITS];

    @Nullable
    Stencil get(long key) {
        for (Entry entry = buckets[bucketOf(key)]; entry != null; entry = entry.next) {
            if (entry.key == key) return entry.stencil;
        }
        return null;
    }

    void put(long key, Stencil stencil) {
        buckets[bucketOf(key)] = new Entry(key, stencil, buckets[bucketOf(key)]);
    }

    private static int bucketOf(long key) {
        return (int) (key * 0x9E37_79B9_7F4A_7C15L >>> (Long.SIZE - BITS));
    }
}
