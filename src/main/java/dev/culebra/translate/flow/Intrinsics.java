package dev.culebra.translate.flow;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.MethodBody;
import org.jspecify.annotations.Nullable;

/**
 * The methods that are translated by name, not from their bytecode. Each method here gives the call's result,
 * {@link #VOID}, or a {@link Callee} to walk in its place. It gives null if the call is to be walked as any other.
 */
public interface Intrinsics {
    /** Stands for the result of a method that has none. */
    Object VOID = new Object();

    /** A method to walk, and its arguments. */
    @SuppressWarnings("ArrayRecordComponent")
    record Callee(MethodBody method, Object[] arguments) {}

    /** Translates a call of a static method or a constructor. */
    @Nullable
    Object callExact(IntrinsicContext walk, Bytecode call, Object[] arguments);

    /** Translates a virtual call. Its receiver, the first argument, is not null and has exactly this class. */
    @Nullable
    Object callOn(IntrinsicContext walk, Class<?> receiver, Bytecode call, Object[] arguments);
}
