package dev.culebra.vector.analysis;

/**
 * How a value differs from one iteration to the next: not at all (uniform), by a constant (strided), or anyhow.
 *
 * @param isClosed whether it is a plain function of the iteration's number, and so known before the loop starts
 */
public record Shape(boolean varies, long stride, boolean isClosed) {
    static final Shape VARYING = new Shape(true, 0, false);
    static final Shape INVARIANT = new Shape(false, 0, true);
    static final Shape UNIFORM = new Shape(false, 0, false);

    public boolean isUniform() {
        return !varies && stride == 0;
    }

    public boolean isInvariant() {
        return isClosed && stride == 0;
    }

    /** Gives the shape of a choice between the two that all lanes make alike. */
    Shape meet(Shape other) {
        return varies || other.varies || stride != other.stride ? VARYING : new Shape(false, stride, false);
    }
}
