package dev.culebra.translate.state;

/** Thrown where a {@link DryRun} reaches an effect, or a value that it does not know. */
public final class DryRunEnded extends RuntimeException {
    private static final long serialVersionUID = 1;

    public DryRunEnded() {
        super(null, null, false, false);
    }
}
