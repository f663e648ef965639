package dev.culebra.engine;

import org.jspecify.annotations.Nullable;

/** A program that can be run, by any number of threads at once. */
interface Executable {
    /** Gives null if there is no memory for a stack. */
    @Nullable
    Run newRun();
}
