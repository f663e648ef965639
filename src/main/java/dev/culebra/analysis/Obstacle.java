package dev.culebra.analysis;

import dev.culebra.ir.Value;
import java.util.Objects;

/** Why a loop's iterations cannot run side by side. The message ends the sentence "It stays scalar because...". */
public final class Obstacle extends Exception {
    private static final long serialVersionUID = 1;

    public Obstacle(String cause) {
        super(cause, null, false, false);
    }

    public Obstacle(String cause, Value culprit) {
        this(culprit.position.line() > 0 ? cause + " (" + culprit.position + ")" : cause);
    }

    public String cause() {
        return Objects.requireNonNull(getMessage());
    }
}
