package dev.culebra.resume;

import dev.culebra.binding.Departure;
import org.jspecify.annotations.Nullable;

/** The way from Java back into native code, at the header of one loop. */
public interface Reentry {
    /**
     * Runs the loop natively from these locals, until it ends or needs Java. Gives null, having done nothing, if Java
     * should go on with it for now.
     */
    @Nullable
    Departure enter(@Nullable Object[] locals) throws Throwable;

    /** How many loop headers Java may pass, once it has been declined, before it asks again. It is at least one. */
    int budget();
}
