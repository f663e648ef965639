package dev.culebra.vector.lanes;

import dev.culebra.ir.Value;
import java.util.List;

/** Computes values at the start of a trip, before the instructions that come first in the iteration. */
public interface Lookahead {
    /** Gives a value that is closed, bound already, or in one of the loop's {@link Slice}s. The trip then reuses it. */
    Lanes valueOf(Value value);

    /** Gives what a select or a parameter would be, if each of its choices were the given one. */
    Lanes merge(Value merge, List<Lanes> choices);
}
