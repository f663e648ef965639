package dev.culebra.vector.recurrence;

import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.List;

/** A variable that holds what {@code source} was one iteration earlier, as in {@code d = x - last; last = x}. */
record PreviousValue(Value variable, Value source) implements Recurrence {
    @Override
    public List<Value> variables() {
        return List.of(variable);
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms invariants) {
        return List.of(Lanes.uniform(scalars.get(0)));
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        trip.values.bindBehind(variable, source, state.get(0).first());
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Lanes values = strips.spread(next.get(0));
        if (active.isTrue()) {
            Value lastStrip = values.parts[strips.count - 1];
            return List.of(Lanes.uniform(strips.b.emit(Op.EXTRACT, variable.type, strips.width - 1, null, lastStrip)));
        }
        Lanes numbers = Lanes.strided(strips.b.i32(0), 1);
        Value last = strips.reduce(Op.MAX, strips.select(active, numbers, strips.constant(Kind.I32, 0)));
        return List.of(Lanes.uniform(strips.only(strips.compare(Op.EQ, numbers, Lanes.uniform(last)), values)));
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        return List.of(state.get(0).first());
    }
}
