package dev.culebra.vector.recurrence;

import dev.culebra.analysis.FastMath;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.IterationWindow;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A sum, product, minimum or the like that the loop does not read: each lane keeps its own, and they meet at the end. */
public final class Reduction implements Recurrence {
    private final Chain chain;
    private final StepAlgebra steps;

    private Reduction(Chain chain) {
        this.chain = chain;
        steps = StepAlgebra.of(chain);
    }

    /** Gives null unless the chain is a reduction. */
    static @Nullable Reduction of(Chain chain) {
        if (!chain.isStep() || chain.op == null || chain.scaleOp != null || chain.resets) return null;
        Reduction reduction = new Reduction(chain);
        if (reduction.reorderedSum() != null) {
            for (Value link : chain.links) if (!FastMath.mayRelax(link)) return null;
        }
        return chain.readers.isEmpty() ? reduction : null;
    }

    public Value variable() {
        return chain.variable();
    }

    public Op op() {
        return steps.op();
    }

    @Override
    public List<Value> variables() {
        return List.of(variable());
    }

    @Override
    public boolean takesLanesInAnyOrder() {
        return true;
    }

    @Override
    public @Nullable Value reorderedSum() {
        if (op() != Op.ADD || !variable().type.isFloat()) return null;
        for (Value link : chain.links) if (!Chain.isMerge(link)) return link;
        return null;
    }

    @Override
    public void narrow(IterationWindow window, Map<Value, Value> initial, ClosedForms invariants, Builder b) {
        steps.requireCut(window, b, Objects.requireNonNull(initial.get(chain.variable())));
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        Lanes neutral = strips.constant(steps.kind(), steps.neutral());
        return List.of(strips.spread(steps.isIdempotent() ? Lanes.uniform(scalars.get(0)) : neutral));
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        trip.values.bind(variable(), state.get(0));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        return List.of(trip.strips.select(active, next.get(0), state.get(0)));
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        Value all = strips.reduce(op(), state.get(0));
        if (!steps.isIdempotent()) all = strips.b.op(op(), scalars.get(0), all);
        return List.of(steps.result(strips.b, all, variable().type));
    }
}
