package dev.culebra.vector.recurrence;

import dev.culebra.analysis.FastMath;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.IterationWindow;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.ArrayList;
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

    /** Gives what the first way back to the header brings for the variable. */
    public Value next() {
        return chain.carried.nexts().get(0);
    }

    boolean passesThrough(Value value) {
        return chain.contains(value);
    }

    /**
     * Lists the terms that every iteration folds in, each as one value or the two factors of a product. With {@code
     * splits}, a term that is itself a sum counts as its parts. Adds the instructions that do the folding to {@code
     * folds}. The list is empty if the chain does anything else.
     */
    public List<List<Value>> terms(boolean splits, NeededValues needed, List<Value> folds) {
        List<List<Value>> terms = new ArrayList<>();
        List<Value> work = new ArrayList<>(chain.carried.nexts());
        if (work.size() > 1) return terms;
        while (!work.isEmpty()) {
            Value value = work.removeLast();
            boolean isOwn = needed.isNeeded(value) && needed.users(value).size() == 1;
            boolean mayFuse = op() == Op.ADD && value.type.isFloat() && FastMath.mayRelax(value);
            boolean isFold =
                    chain.contains(value) || (splits && isOwn && (op() != Op.ADD || value.type.isInteger() || mayFuse));
            if (value == variable() || (isFold && (value.op == op() || (value.op == Op.FMA && mayFuse)))) {
                folds.add(value);
                if (value.op == Op.FMA) terms.add(List.of(value.args[0], value.args[1]));
                work.addAll(value.op == Op.FMA ? List.of(value.args[2]) : List.of(value.args));
            } else if (chain.contains(value)) {
                return new ArrayList<>();
            } else if (value.op == Op.MUL && isOwn && mayFuse) {
                folds.add(value);
                terms.add(List.of(value.args));
            } else {
                terms.add(List.of(value));
            }
        }
        return terms;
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
