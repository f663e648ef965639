package dev.culebra.bytecode;

import org.jspecify.annotations.Nullable;

/** How Java makes a value once native code has left. */
interface Recipe {
    @Nullable
    Object make(Exit.Values values) throws Throwable;
}
