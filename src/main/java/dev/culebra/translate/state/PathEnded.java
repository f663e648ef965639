package dev.culebra.translate.state;

/** Thrown where the path being walked cannot go on, because its block has ended with an exit. */
public final class PathEnded extends RuntimeException {
    private static final long serialVersionUID = 1;

    public PathEnded() {
        super(null, null, false, false);
    }
}
