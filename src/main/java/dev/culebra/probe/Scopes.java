package dev.culebra.probe;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/** Tells which segments another thread can free. The FFM API has no query for that. */
public final class Scopes {
    /** A JDK that gave shared arenas the same class of scope as another kind would only make the answer cautious. */
    private static final Class<?> SHARED = Arena.ofShared().scope().getClass();

    private Scopes() {}

    public static boolean mayBeClosedByOthers(MemorySegment segment) {
        return segment.scope().getClass() == SHARED;
    }
}
