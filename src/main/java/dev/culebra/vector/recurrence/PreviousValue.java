package dev.culebra.vector.recurrence;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.Lookahead;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What some value was one iteration earlier, as in {@code d = x - last; last = x}, or {@code b[i] = a[i - 1]; a[i] = x}.
 * It is that value's lanes, moved up by one.
 */
record PreviousValue(Carried carried) implements Recurrence {
    /** Gives null unless the chain's next value does not depend on the variable. */
    static @Nullable PreviousValue of(Chain chain) {
        List<Value> nexts = chain.carried.nexts();
        boolean isRead = !chain.readers.isEmpty() && !chain.variable().type.isBool();
        return isRead && nexts.size() == 1 && !chain.contains(nexts.get(0)) ? new PreviousValue(chain.carried) : null;
    }

    Value source() {
        return carried.nexts().get(0);
    }

    @Override
    public List<Value> variables() {
        return carried.variables();
    }

    @Override
    public boolean absorbs(Value value) {
        return value == carried.value() && value.op == Op.LOAD;
    }

    /** The state is a vector whose last lane has the value. */
    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        return List.of(Lanes.vector(strips.broadcast(carried.initial(strips.b, scalars, first))));
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        trip.values.bindBehind(carried.value(), source(), state.get(0).first());
    }

    @Override
    public List<Lanes> lookAhead(VectorIteration trip, List<Lanes> state, Lookahead ahead, Lanes active) {
        return List.of(lastActive(trip.strips, ahead.valueOf(source()), active));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        Value store = carried.store();
        MaskedEffects.Effect stored = store == null ? null : outcome.storeTo(store);
        if (store != null && stored == null) return state;
        return List.of(lastActive(
                trip.strips, stored == null ? next.get(0) : stored.values().get(0), active));
    }

    private static Lanes lastActive(StripBuilder strips, Lanes values, Lanes active) {
        Builder b = strips.b;
        Value vector = strips.spread(values).parts[strips.count - 1];
        if (active.isTrue()) return Lanes.vector(vector);
        return Lanes.vector(strips.permute(vector, strips.broadcast(b.op(Op.ADD, strips.count(active.first()), -1))));
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        return variables().isEmpty()
                ? List.of()
                : List.of(strips.lane(state.get(0).first(), strips.width - 1));
    }
}
