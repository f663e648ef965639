package dev.culebra.runtime;

/** Passes on whatever a method handle threw, as a direct call would have. */
public final class Unchecked {
    private Unchecked() {}

    /** Throws, and never returns. The result lets a caller write {@code throw rethrow(e)}. */
    @SuppressWarnings("unchecked") // Erasure is the point.
    public static <T extends Throwable> RuntimeException rethrow(Throwable thrown) throws T {
        throw (T) thrown;
    }
}
