package dev.culebra.vector.narrow;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Value;

/** A variable that the loop carries, as a vector of <em>shares</em> from which it is made again after the loop. */
interface Accumulator {
    /** Emits the shares before the first trip. */
    Value start(Parts parts, Value initial);

    /** Emits the shares after a trip. */
    Value advance(NarrowValues values, Value shares) throws Obstacle;

    /** Emits the variable after at least one trip, given what it was before the first. */
    Value finish(NarrowValues values, Value shares, Value initial);
}
