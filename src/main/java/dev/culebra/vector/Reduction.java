package dev.culebra.vector;

import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.List;

/** A sum, product, minimum or the like whose order does not matter: each lane keeps its own, and they meet at the end. */
record Reduction(Value variable, Op op) implements Recurrence {
    @Override
    public List<Value> variables() {
        return List.of(variable);
    }

    /** Where counting the initial value twice does no harm, every lane starts with it. */
    private boolean isIdempotent() {
        return op == Op.MIN || op == Op.MAX || op == Op.AND || op == Op.OR;
    }

    @Override
    public List<Lanes> start(Strips strips, List<Value> scalars) {
        Lanes neutral = strips.constant(variable.type.kind, op == Op.MUL ? 1 : 0);
        return List.of(strips.spread(isIdempotent() ? Lanes.uniform(scalars.get(0)) : neutral));
    }

    @Override
    public void enter(Widener widener, List<Lanes> state) {
        widener.bind(variable, state.get(0));
    }

    @Override
    public List<Lanes> advance(Trip trip, List<Lanes> state, List<Lanes> next, Outcome outcome, Lanes active) {
        return List.of(trip.strips.select(active, next.get(0), state.get(0)));
    }

    @Override
    public List<Value> finish(Strips strips, List<Value> scalars, List<Lanes> state) {
        Value all = strips.reduce(op, state.get(0));
        return List.of(isIdempotent() ? all : strips.b.op(op, scalars.get(0), all));
    }
}
