package dev.culebra.vector;

import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.List;

/** A variable that holds what {@code source} was one iteration earlier, as in {@code d = x - last; last = x}. */
record Delay(Value variable, Value source) implements Recurrence {
    @Override
    public List<Value> variables() {
        return List.of(variable);
    }

    @Override
    public List<Lanes> start(Strips strips, List<Value> scalars, ClosedForms invariants) {
        return List.of(Lanes.uniform(scalars.get(0)));
    }

    @Override
    public void enter(Widener widener, List<Lanes> state) {
        widener.bindBehind(variable, source, state.get(0).first());
    }

    /** Moves every lane up by one, and puts {@code incoming} in the first. */
    static Lanes shift(Strips strips, Lanes lanes, Value incoming) {
        int[] pattern = new int[strips.width];
        for (int k = 0; k < pattern.length; k++) pattern[k] = strips.width - 1 + k;
        Value[] parts = strips.spread(lanes).parts;
        Value[] shifted = new Value[parts.length];
        for (int s = 0; s < parts.length; s++) {
            shifted[s] =
                    strips.pick(new Value[] {s == 0 ? strips.broadcast(incoming) : parts[s - 1], parts[s]}, pattern);
        }
        return Lanes.vectors(shifted);
    }

    @Override
    public List<Lanes> advance(Trip trip, List<Lanes> state, List<Lanes> next, Outcome outcome, Lanes active) {
        Strips strips = trip.strips;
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
    public List<Value> finish(Strips strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        return List.of(state.get(0).first());
    }
}
