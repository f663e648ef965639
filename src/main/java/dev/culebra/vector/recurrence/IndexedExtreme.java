package dev.culebra.vector.recurrence;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.IterationWindow;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The {@code at} of {@code if (a[i] < a[at]) at = i}: a {@link SelectReduction} whose key is read again in each iteration
 * instead of being kept in a variable. The lanes do keep it.
 *
 * @param selection with the load of {@code a[at]} as its key
 * @param rival the load of {@code a[i]}
 * @param absorbed the first load and its bounds check
 */
record IndexedExtreme(SelectReduction selection, Value rival, Set<Value> absorbed) implements Recurrence {
    private Value key() {
        return selection.variables().get(0);
    }

    @Override
    public List<Value> variables() {
        return selection.variables().subList(1, selection.variables().size());
    }

    @Override
    public UpdatePoint site() {
        return selection.site();
    }

    @Override
    public boolean absorbs(Value value) {
        return absorbed.contains(value);
    }

    @Override
    public void narrow(IterationWindow window, Map<Value, Value> initial, ClosedForms invariants, Builder b) {
        selection.narrow(window, initial, invariants, b);
    }

    @Override
    public boolean needsScalarStart() {
        return selection.needsScalarStart();
    }

    @Override
    public boolean overruns(Block block) {
        return selection.overruns(block);
    }

    /**
     * Gives the selection's state and, last, whether the first index is out of bounds. Later ones have been checked.
     */
    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms invariants) {
        Builder b = strips.b;
        Value array = invariants.get(key().memory());
        Value exists = b.op(Op.BELOW, scalars.get(0), b.emit(Op.LENGTH, Type.I32, array));
        Value best = Carried.loadIfPresent(b, key(), array, scalars.get(0));
        List<Lanes> state = new ArrayList<>(selection.start(strips, withFirst(best, scalars), invariants));
        state.add(Lanes.uniform(b.op(Op.NOT, exists)));
        return state;
    }

    private static <T> List<T> withFirst(T first, List<T> rest) {
        List<T> all = new ArrayList<>(rest);
        all.addFirst(first);
        return all;
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        selection.enter(trip, state);
    }

    @Override
    public void checkEarly(VectorIteration trip, List<Lanes> state) {
        trip.abandonIf(state.getLast());
    }

    @Override
    public void check(VectorIteration trip, List<Lanes> state, MaskedEffects outcome, Lanes active) {
        trip.abandonIf(state.getLast());
    }

    @Override
    public List<Value> carriedFromSite() {
        return List.of(rival);
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        MaskedEffects.Effect overtaken = outcome.entries.get(site());
        Lanes key = overtaken == null
                ? state.get(0)
                : trip.strips.select(overtaken.when(), overtaken.values().get(0), state.get(0));
        List<Lanes> advanced = new ArrayList<>(
                selection.advance(trip, state.subList(0, state.size() - 1), withFirst(key, next), outcome, active));
        advanced.add(state.getLast());
        return advanced;
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        List<Value> all = selection.finish(
                strips,
                withFirst(strips.b.constant(key().type, 0), scalars),
                state.subList(0, state.size() - 1),
                invariants);
        return all.subList(1, all.size());
    }
}
