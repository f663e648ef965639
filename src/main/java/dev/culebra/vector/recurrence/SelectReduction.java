package dev.culebra.vector.recurrence;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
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
import org.jspecify.annotations.Nullable;

/**
 * Variables that are assigned together and keep the values of one winning iteration. With no contest the last one wins, as
 * in {@code if (a[i] > 0) found = i}. With a contest the best one does, as in {@code if (x < min) { min = x; at = i; }}.
 *
 * <p>Each lane keeps its own winner, and the number of the trip in which that won. The numbers break ties between lanes
 * just as the order of the scalar loop would.
 *
 * @param variables with the contest's key first, if there is one
 */
record SelectReduction(
        List<Value> variables, UpdatePoint site, @Nullable Contest contest) implements Recurrence {
    private static final int NEVER = -1;

    @Override
    public boolean overruns(Block block) {
        return contest != null && contest.overruns(block);
    }

    @Override
    public boolean needsScalarStart() {
        return contest != null && contest.needsRealKey();
    }

    @Override
    public void narrow(IterationWindow window, Map<Value, Value> initial, ClosedForms invariants, Builder b) {
        window.endAt(b.i64(Integer.MAX_VALUE - Character.MAX_VALUE));
        if (contest != null) contest.narrow(window, initial, invariants, b);
    }

    /** Numbers are as wide as the first variable, so that one mask serves both. */
    private Kind numberKind() {
        return variables.get(0).type.kind.bits == Long.SIZE ? Kind.I64 : Kind.I32;
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        List<Lanes> state = new ArrayList<>();
        for (Value scalar : scalars) state.add(strips.spread(Lanes.uniform(scalar)));
        state.add(strips.spread(strips.constant(numberKind(), NEVER)));
        return state;
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        for (int k = 0; k < variables.size(); k++) trip.values.bind(variables.get(k), state.get(k));
        if (contest == null) return;
        for (Map.Entry<Value, Boolean> vacancy : contest.vacancies.entrySet()) {
            trip.values.bindAhead(vacancy.getKey(), vacancy.getValue() ? trip.strips.no : trip.strips.yes);
        }
    }

    @Override
    public void check(VectorIteration trip, List<Lanes> state, MaskedEffects outcome, Lanes active) {
        if (contest == null) return;
        StripBuilder strips = trip.strips;
        trip.abandonIf(strips.and(active, contest.vacated(trip)));
        // After a NaN has won, the order of the iterations matters.
        Lanes keys = trip.values.get(contest.key);
        if (contest.admitsNaN) trip.abandonIf(strips.and(active, strips.compare(Op.NE, keys, keys)));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        List<Lanes> advanced = new ArrayList<>();
        for (int k = 0; k < variables.size(); k++) advanced.add(strips.select(active, next.get(k), state.get(k)));
        Lanes updated = outcome.entries.containsKey(site)
                ? strips.and(active, outcome.get(site).when())
                : strips.no;
        Lanes number = Lanes.uniform(strips.b.convert(Op.CONVERT, numberKind(), trip.iteration));
        advanced.add(strips.select(updated, number, state.getLast()));
        return advanced;
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        Builder b = strips.b;
        Kind kind = numberKind();
        Lanes contends = strips.compare(Op.NE, state.getLast(), strips.constant(kind, NEVER));
        if (contest != null) {
            Value bestKey = strips.reduce(contest.best, state.get(0));
            // Equal integers are alike, while -0.0 equals 0.0.
            if (variables.size() == 1 && bestKey.type.isInteger()) return List.of(bestKey);
            contends = strips.and(contends, strips.compare(Op.EQ, state.get(0), Lanes.uniform(bestKey)));
        }
        boolean firstWins = contest != null && contest.firstWins;
        Lanes numbers = strips.apply(Op.ADD, kind, state.getLast(), Lanes.strided(b.constant(Type.of(kind, 1), 0), 1));
        numbers = strips.select(contends, numbers, strips.constant(kind, firstWins ? Integer.MAX_VALUE : NEVER));
        Lanes wins = strips.compare(Op.EQ, numbers, Lanes.uniform(strips.reduce(firstWins ? Op.MIN : Op.MAX, numbers)));
        List<Value> results = new ArrayList<>();
        for (int k = 0; k < variables.size(); k++) {
            results.add(b.op(Op.SELECT, strips.any(contends), strips.only(wins, state.get(k)), scalars.get(k)));
        }
        return List.copyOf(results);
    }
}
