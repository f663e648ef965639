package dev.culebra.translate.state;

import dev.culebra.translate.state.Ref.Choice;

/** Thrown, before any effect, by an instruction that must know which option an operand is. It is then walked once for each. */
public final class Undecided extends RuntimeException {
    private static final long serialVersionUID = 1;

    public final transient Choice choice;

    Undecided(Choice choice) {
        super(null, null, false, false);
        this.choice = choice;
    }
}
