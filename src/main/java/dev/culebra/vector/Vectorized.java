package dev.culebra.vector;

import dev.culebra.ir.Function;
import java.util.List;

/** A function after vectorising, and a report on each loop that it had. */
public record Vectorized(Function function, List<LoopReport> loops) {}
