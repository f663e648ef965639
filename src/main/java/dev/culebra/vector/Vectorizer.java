package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Duplicator;
import dev.culebra.ir.Function;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Target;
import dev.culebra.ir.Value;
import dev.culebra.vector.emit.LoopSkeleton;
import dev.culebra.vector.plan.LoopChooser;
import dev.culebra.vector.plan.VectorPlan;
import dev.culebra.vector.rare.Pruning;
import dev.culebra.vector.recurrence.PartialSums;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Puts vector loops in front of the loops that gain from them. Each scalar loop stays as it was and remains the only
 * way out, so the code after it, and every exit to Java, is untouched.
 *
 * <p>{@link LoopChooser} picks the loops and makes a {@link VectorPlan} for each, which {@link LoopSkeleton} emits.
 */
public final class Vectorizer extends Duplicator {
    /** The estimates of cost are rough, so vector code must promise a clear gain. */
    private static final double MARGIN = 0.85;

    /** Many probed end at once, and should not pay for starting a vector loop. */
    private static final int SCALAR_PROBES = 12;

    private final Target target;
    private final LoopChooser choices;
    private @Nullable Loop replayed;

    private Vectorizer(LoopChooser choices, Target target) {
        super(choices.function, probed(choices));
        this.target = target;
        this.choices = choices;
    }

    private static List<List<Block>> probed(LoopChooser choices) {
        List<List<Block>> probed = new ArrayList<>();
        for (Loop loop : choices.function.loops()) {
            VectorPlan plan = choices.planFor(loop);
            if (plan != null && plan.startsInOrder()) probed.add(loop.blocks());
        }
        return probed;
    }

    /**
     * Vectorises a function's loops. It also lowers the ops on partial sums, whether or not their loop is vectorised.
     */
    public static Vectorized run(Function function, Target target) {
        return run(function, target, false);
    }

    /** With {@code fastMath}, floating-point sums may be reordered. */
    public static Vectorized run(Function function, Target target, boolean fastMath) {
        return run(function, target, MARGIN, fastMath);
    }

    static Vectorized run(Function function, Target target, double margin, boolean fastMath) {
        if (function.loops().isEmpty() && !hasPartialSums(function)) return new Vectorized(function, List.of(), false);
        LoopChooser whole = new LoopChooser(function, target, margin, fastMath);
        Pruning best = Pruning.of(whole);
        boolean changes = !best.choices().isEmpty() || !best.mostly().isEmpty() || hasPartialSums(function);
        Function result = changes ? new Vectorizer(best.choices(), target).run() : best.choices().function;
        return new Vectorized(
                result,
                LoopReporter.of(whole, best.mostly(), best.partly()),
                best.choices().reordersSum());
    }

    private static boolean hasPartialSums(Function function) {
        for (Block block : function.blocks()) {
            for (Value value : block.body()) if (PartialSums.needsLowering(value)) return true;
        }
        return false;
    }

    @Override
    protected void enterLoop(Block header) {
        Loop loop = Objects.requireNonNull(header.loop());
        VectorPlan plan = choices.planFor(loop);
        if (plan != null) {
            if (plan.startsInOrder()) probe(loop);
            new LoopSkeleton(plan, this, b).emit();
            replayed = loop;
        }
        if (header.role() == Block.Role.TENTATIVE) b.jump(target(header.successors()[1]));
        else openLoop(header, replayed != null && replayed.contains(header) ? Block.Role.REPLAY : header.role());
    }

    /** Runs a few iterations in a scalar copy of the loop. */
    private void probe(Loop loop) {
        Value[] carried = carriedBy(loop.header);
        Value[] initial = Arrays.copyOf(mapAll(carried), carried.length + 1);
        initial[carried.length] = b.i32(0);
        Block header = b.loop(Block.Role.BRIEF, initial);
        Value tried = header.params()[carried.length];
        bindAll(carried, header.params());
        Block again = b.block();
        Block enough = b.block();
        b.branch(b.op(Op.LT, tried, SCALAR_PROBES), again, enough);
        b.enter(again);
        Block[] ways = loop.header.successors();
        Block body = ways[loop.contains(ways[0]) ? 0 : 1];
        if (copyTest(loop, body) && copyRest(loop, body)) {
            Value[] next = Arrays.copyOf(mapAll(carried), initial.length);
            next[carried.length] = b.op(Op.ADD, tried, 1);
            b.jump(header, next);
        }
        b.enter(enough);
        bindAll(carried, header.params());
    }

    @Override
    protected void copyValue(Value old) {
        if (!PartialSums.needsLowering(old)) {
            super.copyValue(old);
            return;
        }
        Value result = PartialSums.lower(b, target, old.op, mapAll(old.args));
        if (result != null) bind(old, result);
    }
}
