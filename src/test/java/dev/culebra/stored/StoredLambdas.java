package dev.culebra.stored;

import dev.culebra.Engine;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;

/**
 * The lambdas inside the stored wrappers. A stream finds a lambda by this class's name, its method's name and what it
 * captures, so none of those may change.
 */
final class StoredLambdas {
    private StoredLambdas() {}

    static LongUnaryOperator affine(Engine engine, long factor) {
        return engine.wrap(x -> x * factor + 1);
    }

    static DoubleUnaryOperator root(Engine engine) {
        return engine.wrap(Math::sqrt);
    }

    /** No kernel can start a process, so a strict engine refuses this one and any other runs it as Java. */
    static IntUnaryOperator uncompilable(Engine engine) {
        return engine.wrap(x -> x + new ProcessBuilder("true").command().size());
    }
}
