package dev.culebra.vector.recurrence;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StackBuffer;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A floating-point sum that keeps its order. Lanes compute the terms, and the trip ends by adding them one by one. Each
 * addition waits for the one before, but meanwhile the core gets on with the next trip. A lane with no term gives -0.0,
 * which changes no number.
 */
public final class OrderedSum implements Recurrence {
    private final Chain chain;
    private final Value addition;
    private final StepAlgebra steps;

    private OrderedSum(Chain chain, Value addition) {
        this.chain = chain;
        this.addition = addition;
        steps = StepAlgebra.of(chain);
    }

    /** Gives null unless the chain is an unread sum of floats that takes at most one term in an iteration. */
    static @Nullable OrderedSum of(Chain chain, LoopBody body) {
        if (!chain.isStep() || chain.op != Op.ADD || !chain.variable().type.isFloat() || !chain.readers.isEmpty())
            return null;
        Set<Value> grown = new HashSet<>();
        Value addition = null;
        for (Value link : chain.links) {
            boolean hasTerm = !Collections.disjoint(chain.inputs(link), grown);
            boolean adds = link.op == Op.ADD || link.op == Op.SUB;
            if (link.block.loop() != body.loop || (!Chain.isMerge(link) && (!adds || hasTerm))) return null;
            if (adds || hasTerm) grown.add(link);
            if (adds) addition = link;
        }
        return addition == null ? null : new OrderedSum(chain, addition);
    }

    /** Gives one of its additions. */
    public Value addition() {
        return addition;
    }

    @Override
    public List<Value> variables() {
        return List.of(chain.variable());
    }

    @Override
    public int instructions(int lanes) {
        return lanes + 1;
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        return List.of(Lanes.uniform(scalars.get(0)));
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        trip.values.bind(chain.variable(), trip.strips.constant(steps.kind(), steps.neutral()));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        StackBuffer terms = StackBuffer.of(
                strips, strips.select(active, next.get(0), strips.constant(steps.kind(), steps.neutral())));
        Value sum = state.get(0).first();
        for (int k = 0; k < strips.iterations(); k++) sum = b.op(Op.ADD, sum, terms.get(b.i32(k)));
        return List.of(Lanes.uniform(sum));
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        return List.of(state.get(0).first());
    }
}
