package dev.culebra.opt.nest;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Duplicator;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Peels the first iteration off a loop with an index that trails its counter, as in {@code for (i = 0, j = n - 1; i < n; j =
 * i++)}. In all later iterations {@code j} is {@code i - 1}, which the other passes understand.
 */
final class Peeler extends Duplicator {
    private static final int MAX_DEPTH = 3;

    private Peeler(Function source, List<List<Block>> loops) {
        super(source, loops);
    }

    static Function run(Function function, List<List<Block>> loops) {
        return new Peeler(function, loops).run();
    }

    static boolean hasTrailingIndex(Loop loop) {
        for (Block block : loop.blocks()) {
            for (Value access : block.body()) {
                if (access.usesSlot() && trails(access.index(), loop, MAX_DEPTH)) return true;
            }
        }
        return false;
    }

    private static boolean trails(Value index, Loop loop, int depth) {
        if (depth == 0 || !index.op.isLanewise()) return leaderOf(index, loop) != null;
        for (Value arg : index.args) if (trails(arg, loop, depth - 1)) return true;
        return false;
    }

    /** Gives the induction variable whose value, plus a constant, a parameter gets for the next iteration. */
    private static @Nullable InductionVariable leaderOf(Value param, Loop loop) {
        if (param.op != Op.PARAM || param.block != loop.header || loop.latches().size() != 1) return null;
        Value leader = Aliases.baseOf(param.argumentFrom(loop.latches().getFirst()));
        if (leader == param || leader.op != Op.PARAM || leader.block != loop.header) return null;
        InductionVariable variable = InductionVariable.of(leader);
        return variable != null && variable.hasConstantStep() && variable.stride() != 0 ? variable : null;
    }

    @Override
    protected void enterLoop(Block header) {
        if (!isDuplicated(header)) {
            super.enterLoop(header);
            return;
        }
        Loop loop = Objects.requireNonNull(header.loop());
        Block body = header.successors()[loop.contains(header.successors()[0]) ? 0 : 1];
        if (!copyTest(loop, body) || !copyRest(loop, body)) return;
        super.enterLoop(header);
        for (Value param : carriedBy(header)) {
            InductionVariable leader = leaderOf(param, loop);
            if (leader == null) continue;
            long lead = leader.stride()
                    - Aliases.offsetOf(param.argumentFrom(loop.latches().getFirst()));
            bind(param, b.op(Op.SUB, map(leader.param()), lead));
        }
    }
}
