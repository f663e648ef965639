package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** Where a variable gets a new value: in every lane that runs the block, or in those where a condition has a truth. */
final class Site {
    final Block block;
    final @Nullable Value condition;
    final boolean truth;

    Site(Block block, @Nullable Value condition, boolean truth) {
        this.block = block;
        this.condition = condition;
        this.truth = truth;
    }

    boolean sameAs(Site other) {
        return block == other.block && condition == other.condition && truth == other.truth;
    }
}
