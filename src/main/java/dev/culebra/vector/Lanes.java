package dev.culebra.vector;

import dev.culebra.ir.Kind;
import dev.culebra.ir.Value;
import java.util.Arrays;

/**
 * What a scalar value becomes in vector code: a vector for each strip, or else one scalar, the value in the first lane,
 * with the constant that each further lane adds.
 */
final class Lanes {
    final Value[] parts;
    final long stride;

    private Lanes(Value[] parts, long stride) {
        this.parts = parts;
        this.stride = stride;
    }

    static Lanes vectors(Value[] strips) {
        return new Lanes(strips, 0);
    }

    static Lanes strided(Value first, long stride) {
        return new Lanes(new Value[] {first}, stride);
    }

    static Lanes uniform(Value scalar) {
        return strided(scalar, 0);
    }

    /** The same form, made of other values. */
    Lanes with(Value[] others) {
        return new Lanes(others, stride);
    }

    Value first() {
        return parts[0];
    }

    Kind kind() {
        return parts[0].type.kind;
    }

    boolean isVector() {
        return parts[0].type.isVector();
    }

    boolean isUniform() {
        return !isVector() && stride == 0;
    }

    boolean isTrue() {
        return isUniform() && first().isConstant(1);
    }

    boolean isFalse() {
        return isUniform() && first().isConstant(0);
    }

    boolean sameAs(Lanes other) {
        return stride == other.stride && Arrays.equals(parts, other.parts);
    }
}
