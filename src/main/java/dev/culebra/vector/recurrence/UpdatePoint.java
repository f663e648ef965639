package dev.culebra.vector.recurrence;

import dev.culebra.ir.Block;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** Where a variable gets a new value: in every lane that runs the block, or in those where a condition has a truth. */
public final class UpdatePoint {
    public final Block block;
    public final @Nullable Value condition;
    public final boolean truth;

    UpdatePoint(Block block, @Nullable Value condition, boolean truth) {
        this.block = block;
        this.condition = condition;
        this.truth = truth;
    }

    boolean sameAs(UpdatePoint other) {
        return block == other.block && condition == other.condition && truth == other.truth;
    }
}
