package dev.culebra.vector;

import dev.culebra.ir.Function;
import java.util.List;

/**
 * A function after vectorising, and a report on each loop that it had.
 *
 * @param reordersSum whether {@code fastMath} has let it change the order of a floating-point sum
 */
public record Vectorized(Function function, List<LoopReport> loops, boolean reordersSum) {}
