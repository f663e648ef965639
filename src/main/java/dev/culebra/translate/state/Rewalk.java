package dev.culebra.translate.state;

/**
 * Thrown when code that has been walked must be walked again, knowing more. A method that finds the need gives one of
 * these to its caller, so that each restart is a {@code throw} at the place that causes it.
 */
public abstract class Rewalk extends RuntimeException {
    private static final long serialVersionUID = 1;

    Rewalk() {
        super(null, null, false, false);
    }
}
