package dev.culebra.translate.state;

/** Has the whole kernel walked again, because the {@link Findings} have grown. */
public final class Restart extends Rewalk {
    private static final long serialVersionUID = 1;

    private final boolean dropsPaths;

    public Restart() {
        this(false);
    }

    private Restart(boolean dropsPaths) {
        this.dropsPaths = dropsPaths;
    }

    /** Also forgets the access paths so far, because some have a cost or an assumption that the kernel will not need. */
    public static Restart droppingPaths() {
        return new Restart(true);
    }

    public boolean dropsPaths() {
        return dropsPaths;
    }
}
