package dev.culebra.translate.state;

/** Has an enclosing loop walked again, because its {@link LoopPlan} has changed. */
public final class LoopRetry extends Rewalk {
    private static final long serialVersionUID = 1;

    public final transient OpenLoop loop;

    public LoopRetry(OpenLoop loop) {
        this.loop = loop;
    }
}
