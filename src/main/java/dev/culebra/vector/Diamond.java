package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Value;

/** An if-else under construction. With a condition that folds, only one arm is entered and no block is left behind. */
final class Diamond {
    private final Builder b;
    private final Block then;
    private final Block otherwise;
    private final Block join;

    Diamond(Builder b, Value condition) {
        this.b = b;
        then = b.block();
        otherwise = b.block();
        join = b.block();
        b.branch(condition, then, otherwise);
    }

    boolean enterThen() {
        return b.tryEnter(then);
    }

    boolean enterElse() {
        return b.tryEnter(otherwise);
    }

    /** Ends the arm that is open. */
    void give(Value... results) {
        b.jump(join, results);
    }

    Value[] join() {
        return b.enter(join);
    }
}
