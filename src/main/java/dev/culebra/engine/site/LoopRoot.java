package dev.culebra.engine.site;

import dev.culebra.classfile.Refusal;
import dev.culebra.engine.call.Call;
import org.jspecify.annotations.Nullable;

/**
 * A root that is a loop whose arguments say how far a call has come. Such a call can be cut into parts that take
 * different routes, and Java can redo or finish one iteration of it.
 */
public interface LoopRoot {
    /** The arguments for about so much work at the start of a call; null unless the call is well longer than that. */
    @Nullable
    Object @Nullable [] head(@Nullable Object[] arguments, long work);

    /** Moves a call past its head, which gave a result. */
    void skip(@Nullable Object[] arguments, @Nullable Object[] head, @Nullable Object result);

    /** The result of a call that has no work left. */
    @Nullable
    Object result(@Nullable Object[] arguments);

    /** How many iterations native code finished before it left one. */
    long iterationsBefore(Call left);

    /** Moves the call to the start of the iteration that native code left, which is also the start of a block. */
    void moveToIteration(Call left);

    /** Runs in Java the iteration that native code left because of a cause, and moves the call past it. */
    void redo(Call left, JavaSide java, @Nullable Refusal cause) throws Throwable;

    /** Moves the call past the iteration that native code left, whose body Java has finished with a value. */
    void complete(Call left, @Nullable Object value, JavaSide java, @Nullable Refusal cause) throws Throwable;
}
