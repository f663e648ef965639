package dev.culebra.binding;

import dev.culebra.classfile.Refusal;

/** The refusal of a whole translation, with the calls that it holds for. */
public final class Rejection extends Refusal {
    private static final long serialVersionUID = 1;

    private final transient Translation circumstances;

    public Rejection(Refusal cause, Translation circumstances) {
        super(cause);
        this.circumstances = circumstances;
    }

    /** Gives a translation whose assumptions pick out the calls that are refused. Its program means nothing. */
    public Translation circumstances() {
        return circumstances;
    }
}
