package dev.culebra.vector.emit;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ActiveLanes;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import dev.culebra.vector.plan.LoopFacts;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A loop inside the vectorised one, while its vector form is being emitted.
 *
 * <p>If it is divergent, it carries the mask of the lanes still in it, and for the lanes that have left, which exit they
 * took and the values that are needed afterwards. Its own variables run on in those lanes, and nothing looks at them.
 */
final class InnerLoop {
    /**
     * Lanes run ahead of an iteration that may yet leave the vectorised loop, and could spin for ever where Java never
     * gets to. After this many rounds the scalar loop takes over.
     */
    private static final int MAX_ROUNDS_AHEAD = 1 << 24;

    private final Loop loop;
    private final VectorIteration trip;
    private final StripBuilder strips;
    private final Widener widener;
    private final boolean isDivergent;
    private final Block header;
    private final List<Lanes> variables;
    private final @Nullable Value roundsLeft;
    private final List<MaskedEffects.PendingPath> ways = new ArrayList<>();
    /** This holds the exits taken and the values kept so far. */
    private final MaskedEffects retired;

    private Lanes mask;

    /** Opens the loop; its header's parameters are bound to their initial values. */
    InnerLoop(LoopFacts facts, Loop loop, VectorIteration trip, Widener widener, ActiveLanes entering) {
        this.loop = loop;
        this.trip = trip;
        this.widener = widener;
        strips = trip.strips;
        isDivergent = facts.shapes.isDivergent(loop);
        retired = new MaskedEffects(strips);
        mask = entering.mask();
        List<Lanes> initial = new ArrayList<>();
        for (Value param : loop.header.params()) {
            if (!facts.needed.isNeeded(param)) continue;
            initial.add(
                    facts.shapes.of(param).varies() ? strips.spread(trip.values.get(param)) : trip.values.get(param));
        }
        int count = initial.size();
        if (isDivergent) startRetiring(facts);
        initial.addAll(state());
        boolean runsAhead = facts.mayLeaveAfter(loop);
        if (runsAhead) initial.add(strips.constant(Kind.I32, MAX_ROUNDS_AHEAD));
        strips.b.at(loop.header.position());
        header = strips.b.loop(Block.Role.VECTOR, StripBuilder.flatten(initial));
        List<Lanes> carried = StripBuilder.regroup(initial, header.params());
        variables = carried.subList(0, count);
        widener.bindParameters(loop.header, variables);
        if (isDivergent) restore(carried.subList(count, carried.size()));
        roundsLeft = runsAhead ? carried.getLast().first() : null;
    }

    private void startRetiring(LoopFacts facts) {
        for (Block exit : loop.exits()) if (facts.body.loop.contains(exit)) retired.add(exit, strips.no, List.of());
        for (Value value : facts.body.valuesOf(loop)) {
            if (widener.isKeptFrom(loop, value)) {
                retired.add(value, strips.yes, List.of(strips.constant(value.type.kind, 0)));
            }
        }
    }

    /** Gives what a divergent loop carries besides its variables. */
    private List<Lanes> state() {
        List<Lanes> state = new ArrayList<>();
        if (!isDivergent) return state;
        state.add(strips.spread(mask));
        for (MaskedEffects.Effect entry : retired.entries.values()) {
            state.add(strips.spread(
                    entry.values().isEmpty() ? entry.when() : entry.values().get(0)));
        }
        return state;
    }

    private void restore(List<Lanes> state) {
        mask = state.get(0);
        int next = 1;
        for (Map.Entry<Object, MaskedEffects.Effect> each : retired.entries.entrySet()) {
            Lanes lanes = state.get(next++);
            boolean isExit = each.getKey() instanceof Block;
            each.setValue(
                    isExit
                            ? new MaskedEffects.Effect(lanes, List.of())
                            : new MaskedEffects.Effect(strips.yes, List.of(lanes)));
        }
    }

    ActiveLanes active() {
        return new ActiveLanes(mask, true);
    }

    /** Tells whether all lanes that do not go to {@code next} leave the loop. */
    boolean isOnlyWayOn(Block next, MaskedEffects done) {
        for (Block target : done.targets()) if (target != next && loop.contains(target)) return false;
        return true;
    }

    /** Takes all but {@code next} out of {@code done}, and leaves the loop here if no lane goes on. */
    ActiveLanes retireOthers(Block next, MaskedEffects done) {
        MaskedEffects.Effect onward = done.remove(next);
        boolean anyExit = !done.targets().isEmpty();
        MaskedEffects leaving = new MaskedEffects(strips);
        for (Map.Entry<Object, MaskedEffects.Effect> each : done.entries.entrySet()) {
            MaskedEffects.Effect entry = each.getValue();
            Lanes among = isDivergent ? mask : strips.yes;
            // A lane's last round passes every value that it needs later, so earlier rounds may write anything.
            if (each.getKey() instanceof Block) leaving.add(each.getKey(), strips.and(among, entry.when()), List.of());
            else retired.add(each.getKey(), among, entry.values());
        }
        done.entries.clear();
        done.add(next, strips.yes, onward.values());
        if (!anyExit) return active();
        Lanes goOn = onward.when();
        MaskedEffects left = retired.copy();
        left.add(leaving, strips.yes);
        if (!goOn.isUniform()) {
            retired.add(leaving, strips.yes);
            mask = strips.and(mask, goOn);
        }
        leaveIf(strips.b.op(Op.NOT, strips.any(goOn.isUniform() ? goOn : mask)), left);
        return active();
    }

    private void leaveIf(Value condition, MaskedEffects outcome) {
        Builder b = strips.b;
        Block out = b.block();
        Block on = b.block();
        b.branch(trip.unsettled(condition), out, on);
        b.enter(out);
        ways.add(new MaskedEffects.PendingPath(b.suspend(), outcome));
        b.enter(on);
    }

    /** Ends the round and the loop, and binds the values that outlive it. Gives the exits, and what outlives more. */
    MaskedEffects close(MaskedEffects round) {
        Builder b = strips.b;
        boolean goesRound = round.entries.containsKey(loop.header);
        if (!goesRound) round.add(loop.header, strips.no, variables);
        List<Lanes> next = new ArrayList<>(round.get(loop.header).values());
        retireOthers(loop.header, round);
        if (ways.isEmpty()) leaveIf(b.bool(false), retired.copy());
        for (int k = 0; k < next.size(); k++) if (variables.get(k).isVector()) next.set(k, strips.spread(next.get(k)));
        next.addAll(state());
        if (roundsLeft != null) {
            Value left = b.op(Op.ADD, roundsLeft, -1);
            trip.abandonIf(Lanes.uniform(b.op(Op.EQ, left, 0)));
            next.add(Lanes.uniform(left));
        }
        b.jump(header, StripBuilder.flatten(next));
        retired.becomeJoinOf(ways);
        Loop around = Objects.requireNonNull(loop.parent());
        for (Object key : List.copyOf(retired.entries.keySet())) {
            if (!(key instanceof Value value)) continue;
            Lanes kept = retired.remove(value).values().get(0);
            trip.values.bind(value, kept);
            if (widener.isKeptFrom(around, value)) retired.add(value, strips.yes, List.of(kept));
        }
        return retired;
    }
}
