package dev.culebra.vector.recurrence;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.FastMath;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.ShapeAnalysis;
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
     * Gives null unless the store writes an order-free update of what a load has read from the same fixed place.
     */
    static @Nullable MemoryReduction of(Value store, ShapeAnalysis shapes, NeededValues needed) {
        return shapes.of(store.index()).isInvariant() ? at(store, shapes, needed) : null;
    }

    /** Does the same for a place that need not be fixed. */
    static @Nullable MemoryReduction at(Value store, ShapeAnalysis shapes, NeededValues needed) {
        Value update = store.data();
        if (!shapes.of(store.memory()).isInvariant()) return null;
        if (update.block.loop() != store.block.loop() || needed.users(update).size() > 1) return null;
        for (int k = 0; k < update.args.length; k++) {
            Value load = update.args[k];
            if (!foldsInto(update, k) || load.op != Op.LOAD || load.block.loop() != store.block.loop()) continue;
            // A narrow element drops the high bits of each result, which only an extreme would notice.
            boolean mayDefer = load.access().element().bytes >= Integer.BYTES || !Chain.isExtreme(update.op);
            if (mayDefer && needed.users(load).size() == 1 && Aliases.areSamePlace(load, store)) {
                return new MemoryReduction(load, update, store);
            }
        }
        return null;
    }

    /** Tells whether an instruction folds its other operands into the one at some place. */
    private static boolean foldsInto(Value update, int place) {
        return switch (update.op) {
            case MIN, MAX -> true;
            case MUL, AND, OR, XOR -> update.type.isInteger();
            case ADD, SUB, FMA ->
                (update.op == Op.ADD || place == (update.op == Op.SUB ? 0 : 2))
                        && (update.type.isInteger() || FastMath.mayRelax(update));
            default -> false;
        };
    }

    Op op() {
        return update.op == Op.SUB || update.op == Op.FMA ? Op.ADD : update.op;
    }

    Lanes neutral(StripBuilder strips) {
        return strips.constant(load.type.kind, StepAlgebra.neutral(op(), load.type.kind));
    }

    /** Emits one update of the element. */
    void fold(Builder b, Value memory, Value index, Value term) {
        b.store(store.access(), memory, index, b.op(op(), b.load(store.access(), memory, index), term));
    }

    @Override
    public @Nullable Value reorderedSum() {
        return op() == Op.ADD && update.type.isFloat() ? update : null;
    }

    @Override
    public boolean takesLanesInAnyOrder() {
        return true;
    }

    @Override
    public List<Value> variables() {
        return List.of();
    }

    @Override
    public boolean absorbs(Value value) {
        return value == load || value == store;
    }

    /**
     * Gives each lane's share, and whether any lane has made an update; until one does, the element may not even exist.
     */
    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        return List.of(strips.spread(neutral(strips)), strips.no);
    }

    /** The load gives each lane its own share, so what the store is given is the new share. */
    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        trip.values.bind(load, state.get(0));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        MaskedEffects.Effect stored = outcome.storeTo(store);
        if (stored == null) return state;
        Lanes when = strips.and(active, stored.when());
        return List.of(
                strips.select(when, stored.values().get(0), state.get(0)),
                strips.or(state.get(1), Lanes.uniform(strips.any(when))));
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        Builder b = strips.b;
        Diamond updated = new Diamond(b, state.get(1).first());
        if (updated.enterThen()) {
            fold(b, invariants.get(store.memory()), invariants.get(store.index()), strips.reduce(op(), state.get(0)));
            updated.give();
        }
        if (updated.enterElse()) updated.give();
        updated.join();
        return List.of();
    }
}
