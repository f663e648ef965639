package dev.culebra.vector.recurrence;

import dev.culebra.ir.Block;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A merge that chooses between two values by comparing them, as {@code if (x > max) max = x} does.
 *
 * @param own the one that comes from a chain's variable
 * @param op {@code MIN} or {@code MAX}
 * @param comparison {@code LT} or {@code LE}; for floats, the rival wins where it holds
 */
record ChosenExtreme(Value own, Value rival, Op op, Op comparison) {
    /** Gives null unless a merge is one, and just one of its two values is among the dependents of a variable. */
    static @Nullable ChosenExtreme of(Value merge, Set<Value> dependents, LoopBody body) {
        if (merge.op == Op.SELECT) return of(merge.args[0], merge.args[1], merge.args[2], dependents);
        Block fork = body.partingOf(merge.block);
        if (merge.block.loop() != body.loop || fork.loop() != body.loop || fork.terminator().op != Op.BRANCH)
            return null;
        @Nullable Value[] chosen = new Value[2];
        for (Block way : body.waysInto(merge.block)) {
            int arm = fork.successors()[0].dominates(way) ? 0 : 1;
            Value argument = merge.argumentFrom(way);
            if (!fork.successors()[arm].dominates(way) || (chosen[arm] != null && chosen[arm] != argument)) return null;
            chosen[arm] = argument;
        }
        Value whenTrue = chosen[0];
        Value whenFalse = chosen[1];
        return whenTrue == null || whenFalse == null
                ? null
                : of(fork.terminator().args[0], whenTrue, whenFalse, dependents);
    }

    private static @Nullable ChosenExtreme of(Value test, Value whenTrue, Value whenFalse, Set<Value> dependents) {
        boolean ownWins = dependents.contains(whenTrue);
        if ((test.op != Op.LT && test.op != Op.LE) || ownWins == dependents.contains(whenFalse)) return null;
        // Where a failed comparison lets the rival in, so does a NaN.
        if (!Arrays.asList(test.args).containsAll(List.of(whenTrue, whenFalse)) || (ownWins && whenTrue.type.isFloat()))
            return null;
        Op op = test.args[0] == whenTrue ? Op.MIN : Op.MAX;
        return new ChosenExtreme(ownWins ? whenTrue : whenFalse, ownWins ? whenFalse : whenTrue, op, test.op);
    }
}
