package dev.culebra.vector.recurrence;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Reduction} whose variable is an array element, as in {@code total[0] += a[i]}: a lambda has no other way to
 * change a local. The lanes gather their shares in registers, and the element is updated once, after the loop.
 */
public record MemoryReduction(Value load, Value update, Value store) implements Recurrence {
    /**
     * Gives null unless the store writes an order-free update of what a load has just read from the same fixed place.
     */
    static @Nullable MemoryReduction of(Value store, ShapeAnalysis shapes, NeededValues needed) {
        Value update = store.data();
        if (!shapes.of(store.memory()).isInvariant()
                || !shapes.of(store.index()).isInvariant()) return null;
        if (update.block != store.block
                || !Reduction.isOrderFree(update.op, update.type)
                || needed.users(update).size() > 1) return null;
        for (int k = 0; k < (update.op == Op.SUB ? 1 : 2); k++) {
            Value load = update.args[k];
            if (load.op != Op.LOAD
                    || load.block != store.block
                    || needed.users(load).size() > 1) continue;
            if (load.access().element().bytes >= Integer.BYTES && Aliases.areSamePlace(load, store)) {
                return new MemoryReduction(load, update, store);
            }
        }
        return null;
    }

    /** Gives what an iteration contributes. */
    public Value term() {
        return update.args[update.args[0] == load ? 1 : 0];
    }

    @Override
    public List<Value> variables() {
        return List.of();
    }

    @Override
    public boolean absorbs(Value value) {
        return value == load || value == update || value == store;
    }

    /**
     * Gives each lane's share, and whether any lane has made an update; until one does, the element may not even exist.
     */
    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms invariants) {
        Kind kind = load.type.kind;
        long highest = kind.isFloat() ? Evaluator.fromDouble(kind, Double.POSITIVE_INFINITY) : kind.max();
        long lowest = kind.isFloat() ? Evaluator.fromDouble(kind, Double.NEGATIVE_INFINITY) : kind.min();
        long neutral = switch (update.op) {
            case MIN -> highest;
            case MAX -> lowest;
            case MUL -> 1;
            case AND -> -1;
            default -> 0;
        };
        return List.of(strips.spread(strips.constant(kind, neutral)), strips.no);
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {}

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        for (Object key : outcome.entries.keySet()) {
            if (!(key instanceof StoreGroup group) || group.store != store) continue;
            Lanes when = strips.and(active, outcome.get(group).when());
            Lanes shares = strips.apply(
                    update.op,
                    load.type.kind,
                    state.get(0),
                    outcome.get(group).values().get(0));
            return List.of(
                    strips.select(when, shares, state.get(0)),
                    strips.or(state.get(1), Lanes.uniform(strips.any(when))));
        }
        return state;
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        Builder b = strips.b;
        Diamond updated = new Diamond(b, state.get(1).first());
        if (updated.enterThen()) {
            Op op = update.op == Op.SUB ? Op.ADD : update.op;
            Value memory = invariants.get(store.memory());
            Value index = invariants.get(store.index());
            b.store(
                    store.access(),
                    memory,
                    index,
                    b.op(op, b.load(store.access(), memory, index), strips.reduce(op, state.get(0))));
            updated.give();
        }
        if (updated.enterElse()) updated.give();
        updated.join();
        return List.of();
    }
}
