package dev.culebra.vector.recurrence;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.Lookahead;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * A {@link Cursor} that the loop reads, as in {@code out[i] = present[i] ? x[k++] : 0}. It stays a scalar, and each lane adds
 * its <em>rank</em>: how many lanes before it move. In the fast loop, a load at the cursor reads one whole vector there,
 * from which each lane picks the element of its rank.
 */
final class Expansion implements Recurrence {
    private static final StepAlgebra COUNTING = new StepAlgebra(Kind.I32, Op.ADD, null, null, null);

    private final Cursor cursor;
    private final Set<Value> loads = new LinkedHashSet<>();

    Expansion(Cursor cursor) {
        this.cursor = cursor;
        for (Value load : cursor.loads)
            if (AccessForms.isArrayLoad(load) && load.memory().isConstant()) loads.add(load);
    }

    @Override
    public List<Value> variables() {
        return List.of(cursor.chain.variable());
    }

    @Override
    public boolean replacesInFastLoop(Value value) {
        return !loads.isEmpty() && (loads.contains(value) || cursor.checks.contains(value));
    }

    @Override
    public int instructions(int lanes) {
        return 3 + 3 * loads.size();
    }

    @Override
    public boolean cutsFastTrips() {
        return !loads.isEmpty();
    }

    @Override
    public boolean prefersLongTrips() {
        return true;
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        return List.of(Lanes.uniform(scalars.get(0)));
    }

    @Override
    public List<Lanes> lookAhead(VectorIteration trip, List<Lanes> state, Lookahead ahead, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        Lanes terms = new StepEmitter(cursor.chain, strips, ahead).terms();
        Value[] masks =
                strips.spread(strips.and(active, strips.compare(Op.NE, terms, strips.constant(Kind.I32, 0)))).parts;
        Value[] positions = new Value[masks.length + 1];
        Value[] values = new Value[masks.length];
        positions[0] = state.get(0).first();
        for (int s = 0; s < masks.length; s++) {
            positions[s + 1] = b.op(Op.ADD, positions[s], strips.count(masks[s]));
            values[s] = b.op(Op.ADD, strips.broadcast(positions[s]), ranks(strips, masks[s]));
        }
        trip.values.bind(cursor.chain.variable(), Lanes.vectors(values));
        if (trip.isFast && !loads.isEmpty()) expand(trip, positions, masks);
        return List.of(Lanes.uniform(positions[masks.length]));
    }

    /** Near the end of an array, this leaves the trip to the masked loop, which checks and gathers lane by lane. */
    private void expand(VectorIteration trip, Value[] positions, Value[] masks) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        Value room = b.i32(strips.iterations());
        for (Value check : cursor.checks) trip.cutBefore(cursor.lacksRoom(trip, check, positions[0], room));
        for (Value load : loads) {
            trip.cutBefore(cursor.lacksRoom(trip, load, positions[0], room));
            Value[] parts = new Value[masks.length];
            for (int s = 0; s < parts.length; s++) {
                Value index = cursor.placeIn(load).at(b, positions[s], trip.first);
                Value whole = b.emit(
                        Op.LOAD, strips.type(load.type.kind), 0, load.access(), trip.first.get(load.memory()), index);
                parts[s] = strips.permute(whole, ranks(strips, masks[s]));
            }
            trip.values.bindAhead(load, Lanes.vectors(parts));
        }
    }

    private static Value ranks(StripBuilder strips, Value mask) {
        if (strips.width <= MaskTables.MAX_LANES) return MaskTables.ranks(strips, mask);
        Builder b = strips.b;
        Value ones = b.op(Op.SELECT, mask, strips.broadcast(b.i32(1)), strips.broadcast(b.i32(0)));
        return b.op(
                Op.SUB,
                Prefixes.of(strips, COUNTING, new Prefixes.Steps(ones, ones))
                        .each()
                        .terms(),
                ones);
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        return List.of(state.get(0).first());
    }
}
