package dev.culebra.engine.site;

import dev.culebra.engine.call.Call;
import org.jspecify.annotations.Nullable;

/**
 * A root that is a loop whose arguments say how far a call has come. Such a call can be cut into parts that take
 * different routes, and Java can redo one iteration of it.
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

    /** How many iterations native code finished before it left for Java to redo one. */
    long iterationsBefore(Call left);

    /** The arguments of a call that starts with the iteration that native code left. */
    @Nullable
    Object[] argumentsAt(Call left);

    /**
     * Whether native code could start again at, or shortly before, the iteration that it left.
     *
     * @param mayRepeat whether earlier iterations have no effects, and so may run twice
     */
    boolean canRewind(Call left, boolean mayRepeat);

    /** Moves a call to where native code can start again. */
    void rewind(Call left);

    /** Runs at least so many iterations in Java, from the one that native code left, and moves the call past them. */
    void redo(Call left, int iterations) throws Throwable;
}
