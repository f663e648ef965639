package dev.culebra.binding;

import java.util.ArrayList;
import java.util.BitSet;

/** The steps of paths that make a new object for a call, which native code then uses as it does one from outside. */
@SuppressWarnings("UnnecessaryStringBuilder")
public final class PremadeObjects {
    private PremadeObjects() {}

    public static Object list() {
        return new ArrayList<>();
    }

    public static Object text() {
        return new StringBuilder();
    }

    public static Object textOfCapacity(int capacity) {
        return new StringBuilder(Math.max(capacity, 0));
    }

    public static Object textStartingWith(Object start) {
        return new StringBuilder((String) start);
    }

    public static Object bits() {
        return new BitSet();
    }

    public static Object bitsOfCapacity(int capacity) {
        return new BitSet(Math.max(capacity, 0));
    }
}
