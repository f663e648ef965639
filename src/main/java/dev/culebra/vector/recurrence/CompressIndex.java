package dev.culebra.vector.recurrence;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.List;
import java.util.Set;

/**
 * The {@code n} of {@code if (test(i)) out[n++] = x}. It stays a scalar: each strip packs the lanes that passed, stores
 * them at {@code n}, and moves it on by their number.
 */
public final class CompressIndex implements Recurrence {
    private final Value variable;
    private final UpdatePoint site;
    private final Set<Value> absorbed;
    private final List<Value> limits;

    /** {@code absorbed} has the values that carry the variable, its stores, and its checks against {@code limits}. */
    CompressIndex(Value variable, UpdatePoint site, Set<Value> absorbed, List<Value> limits) {
        this.variable = variable;
        this.site = site;
        this.absorbed = absorbed;
        this.limits = limits;
    }

    @Override
    public List<Value> variables() {
        return List.of(variable);
    }

    @Override
    public UpdatePoint site() {
        return site;
    }

    @Override
    public boolean absorbs(Value value) {
        return absorbed.contains(value);
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms invariants) {
        return List.of(Lanes.uniform(scalars.get(0)));
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {}

    @Override
    public void checkEarly(VectorIteration trip, List<Lanes> state) {
        Builder b = trip.strips.b;
        Value end =
                b.op(Op.ADD, b.convert(Op.ZERO_EXTEND, Kind.I64, state.get(0).first()), trip.strips.iterations());
        for (Value limit : limits) {
            trip.cutBefore(Lanes.uniform(b.op(Op.LT, b.convert(Op.CONVERT, Kind.I64, trip.first.get(limit)), end)));
        }
    }

    @Override
    public void check(VectorIteration trip, List<Lanes> state, MaskedEffects outcome, Lanes active) {
        Builder b = trip.strips.b;
        Value start = state.get(0).first();
        Value passed = b.i32(0);
        for (Value mask : masks(trip.strips, outcome, active)) passed = b.op(Op.ADD, passed, count(b, mask));
        for (Value limit : limits) {
            Value room = trip.first.get(limit);
            trip.abandonIf(Lanes.uniform(b.op(Op.BELOW, room, start)));
            trip.abandonIf(Lanes.uniform(b.op(Op.LT, b.op(Op.SUB, room, start), passed)));
        }
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Value start = state.get(0).first();
        Value[] masks = masks(strips, outcome, active);
        Diamond wanted =
                new Diamond(strips.b, trip.avoidsMaskedStores ? strips.any(Lanes.vectors(masks)) : strips.yes.first());
        if (wanted.enterThen()) wanted.give(append(trip, start, masks, outcome));
        if (wanted.enterElse()) wanted.give(start);
        return List.of(Lanes.uniform(wanted.join()[0]));
    }

    /** Makes the stores, and gives the index after them. */
    private Value append(VectorIteration trip, Value start, Value[] masks, MaskedEffects outcome) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        Value at = start;
        for (int s = 0; s < masks.length; s++) {
            Value passed = count(b, masks[s]);
            for (Object key : outcome.entries.keySet()) {
                if (!(key instanceof StoreGroup group) || !absorbs(group.store)) continue;
                Value all = strips.spread(outcome.get(group).values().get(0)).parts[s];
                Value packed = b.emit(Op.COMPRESS, all.type, all, masks[s]);
                Value place = b.convert(Op.CONVERT, Kind.I64, at);
                Value memory = trip.first.get(group.memory());
                b.emit(Op.STORE, Type.VOID, 0, group.store.access(), memory, place, packed, strips.firstLanes(passed));
            }
            at = b.op(Op.ADD, at, passed);
        }
        return at;
    }

    private Value[] masks(StripBuilder strips, MaskedEffects outcome, Lanes active) {
        return strips.spread(
                        outcome.entries.containsKey(site)
                                ? strips.and(active, outcome.get(site).when())
                                : strips.no)
                .parts;
    }

    private static Value count(Builder b, Value mask) {
        return b.op(Op.BIT_COUNT, b.emit(Op.MASK_BITS, Type.I32, mask));
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        return List.of(state.get(0).first());
    }
}
