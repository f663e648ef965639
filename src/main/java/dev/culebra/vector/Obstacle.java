package dev.culebra.vector;

import dev.culebra.ir.Value;
import java.util.Objects;

/** Why a loop's iterations cannot run side by side. The message ends the sentence "It stays scalar because...". */
final class Obstacle extends Exception {
    private static final long serialVersionUID = 1;

    Obstacle(String cause) {
        super(cause, null, false, false);
    }

    Obstacle(String cause, Value culprit) {
        this(culprit.position.line() > 0 ? cause + " (" + culprit.position + ")" : cause);
    }

    String cause() {
        return Objects.requireNonNull(getMessage());
    }
}
