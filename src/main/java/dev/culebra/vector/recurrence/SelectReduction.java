package dev.culebra.vector.recurrence;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Variables that are assigned together and keep the values of one winning iteration. With no key the last one wins, as
 * in {@code if (a[i] > 0) found = i}. With a key the best one does, as in {@code if (x < min) { min = x; at = i; }}.
 *
 * <p>Each lane keeps its own winner and that winner's iteration number. The numbers break ties between lanes just as
 * the order of the scalar loop would.
 *
 * @param variables with the key first, if there is one
 * @param best {@code MIN} or {@code MAX} of the key; null if there is none
 * @param firstWins whether of two equal keys the earlier stays
 */
record SelectReduction(
        List<Value> variables, UpdatePoint site, @Nullable Op best, boolean firstWins) implements Recurrence {
    private static final int NEVER = -1;

    /** Lanes run the update too often, since a lane's own best key is easier to beat than the best of all. */
    @Override
    public boolean overruns(Block block) {
        return best != null && site.condition == null && block == site.block;
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms invariants) {
        List<Lanes> state = new ArrayList<>();
        for (Value scalar : scalars) state.add(strips.spread(Lanes.uniform(scalar)));
        state.add(strips.spread(strips.constant(Kind.I32, NEVER)));
        return state;
    }

    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        for (int k = 0; k < variables.size(); k++) trip.values.bind(variables.get(k), state.get(k));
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
        Lanes numbers = Lanes.strided(strips.b.convert(Op.CONVERT, Kind.I32, trip.iteration), 1);
        advanced.add(strips.select(updated, numbers, state.getLast()));
        return advanced;
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        Builder b = strips.b;
        Lanes never = strips.constant(Kind.I32, NEVER);
        Lanes numbers = state.getLast();
        Lanes contends = strips.compare(Op.NE, numbers, never);
        if (best != null) {
            Lanes bestKey = Lanes.uniform(strips.reduce(best, state.get(0)));
            contends = strips.and(contends, strips.compare(Op.EQ, state.get(0), bestKey));
        }
        Lanes worst = firstWins ? strips.constant(Kind.I32, Integer.MAX_VALUE) : never;
        Value winner = strips.reduce(firstWins ? Op.MIN : Op.MAX, strips.select(contends, numbers, worst));
        Lanes wins = strips.compare(Op.EQ, numbers, Lanes.uniform(winner));
        List<Value> results = new ArrayList<>();
        for (int k = 0; k < variables.size(); k++) {
            results.add(b.op(Op.SELECT, strips.any(contends), strips.only(wins, state.get(k)), scalars.get(k)));
        }
        return results;
    }
}
