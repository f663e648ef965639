package dev.culebra.vector.narrow;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Value;

/** A variable into which each iteration folds a term, as a vector of shares that meet after the loop. */
interface Accumulator {
    /** Gives the shares before the first trip. */
    Value start(Parts parts);

    /** Emits the shares after a trip. */
    Value advance(NarrowValues values, Value shares) throws Obstacle;

    /** Emits the variable after at least one trip, given what it was before the first. */
    Value finish(NarrowValues values, Value shares, Value initial);
}
