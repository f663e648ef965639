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

    /**
     * One vector of shares passes from loop to loop, so that lanes are folded only once. A variable that is cut stays a
     * scalar, since it must come back unchanged if vector code does not run.
     */
    @Override
    public List<Value> prepare(StripBuilder strips, List<Value> initial, ClosedForms invariants) {
        return chain.cut != null ? initial : List.of(firstShares(strips, initial.get(0)));
    }

    @Override
    public List<Value> restore(StripBuilder strips, List<Value> initial, List<Value> passed, ClosedForms invariants) {
        return chain.cut != null ? passed : List.of(total(strips, initial.get(0), Lanes.vector(passed.get(0))));
    }

    private Value firstShares(StripBuilder strips, Value initial) {
        return steps.isIdempotent()
                ? strips.broadcast(initial)
                : strips.b.constant(strips.type(steps.kind()), steps.neutral());
    }

    private Value total(StripBuilder strips, Value initial, Lanes shares) {
        Value all = strips.reduce(op(), shares);
        return steps.result(strips.b, steps.isIdempotent() ? all : strips.b.op(op(), initial, all), variable().type);
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        Value passed = scalars.get(0);
        Value[] shares = strips.spread(strips.constant(steps.kind(), steps.neutral())).parts;
        shares[0] = passed.type.isVector() ? passed : firstShares(strips, passed);
        return List.of(Lanes.vectors(shares));
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        trip.values.bind(variable(), addsLast() ? trip.strips.constant(steps.kind(), steps.neutral()) : state.get(0));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Lanes after = addsLast() ? strips.apply(op(), steps.kind(), state.get(0), next.get(0)) : next.get(0);
        return List.of(strips.select(active, after, state.get(0)));
    }

    /**
     * Tells whether the iteration computes only its term, which the trip then adds. That takes the blend of {@code if (c)
     * sum += x} off the chain of additions that wait for each other.
     */
    private boolean addsLast() {
        boolean merges = chain.carried.nexts().size() > 1;
        for (Value link : chain.links) merges |= Chain.isMerge(link);
        return merges && reorderedSum() != null;
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        Value passed = scalars.get(0);
        return List.of(
                passed.type.isVector()
                        ? strips.combine(op(), state.get(0).parts)
                        : total(strips, passed, state.get(0)));
    }
}
