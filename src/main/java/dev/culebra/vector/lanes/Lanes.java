package dev.culebra.vector.lanes;

import dev.culebra.ir.Kind;
import dev.culebra.ir.Value;
import java.util.Arrays;

/**
 * What a scalar value becomes in vector code: a vector for each strip, or else one scalar, the value in the first lane,
 * with the constant that each further lane adds.
 */
public final class Lanes {
    public final Value[] parts;
    public final long stride;

    private Lanes(Value[] parts, long stride) {
        this.parts = parts;
        this.stride = stride;
    }

    public static Lanes vectors(Value[] strips) {
        return new Lanes(strips, 0);
    }

    /** Gives a state that is one vector, however many strips there are. */
    public static Lanes vector(Value only) {
        return vectors(new Value[] {only});
    }

    public static Lanes strided(Value first, long stride) {
        return new Lanes(new Value[] {first}, stride);
    }

    public static Lanes uniform(Value scalar) {
        return strided(scalar, 0);
    }

    /** Gives the same form, made of other values. */
    Lanes with(Value[] others) {
        return new Lanes(others, stride);
    }

    public Value first() {
        return parts[0];
    }

    public Kind kind() {
        return parts[0].type.kind;
    }

    public boolean isVector() {
        return parts[0].type.isVector();
    }

    public boolean isUniform() {
        return !isVector() && stride == 0;
    }

    public boolean isTrue() {
        return isUniform() && first().isConstant(1);
    }

    boolean isFalse() {
        return isUniform() && first().isConstant(0);
    }

    boolean sameAs(Lanes other) {
        return stride == other.stride && Arrays.equals(parts, other.parts);
    }
}
