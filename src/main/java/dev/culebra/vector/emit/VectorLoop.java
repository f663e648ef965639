package dev.culebra.vector.emit;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ActiveLanes;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.LaneValues;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import dev.culebra.vector.plan.LoopFacts;
import dev.culebra.vector.plan.VectorPlan;
import dev.culebra.vector.recurrence.Recurrence;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Emits one vector loop: its counter, the state of its recurrences, and the trip inside. */
final class VectorLoop {
    private final VectorPlan plan;
    private final LoopFacts facts;
    private final Copier outer;
    private final ClosedForms invariants;
    private final StripBuilder strips;
    private final Builder b;

    /** These hold, for each recurrence, its variables before the loop and its state at the header. */
    private final List<List<Value>> scalars;

    private final List<List<Lanes>> states = new ArrayList<>();
    /** The header carries the number of the trip's first iteration, and then the recurrences' states. */
    private List<Lanes> carried = List.of();

    /** {@code variables} has the values of the recurrences' variables, in order. */
    VectorLoop(VectorPlan plan, Copier outer, ClosedForms invariants, StripBuilder strips, List<Value> variables) {
        this.plan = plan;
        this.facts = plan.facts;
        this.outer = outer;
        this.invariants = invariants;
        this.strips = strips;
        b = strips.b;
        scalars = facts.recurrences.split(variables);
    }

    /** Leaves the block after the loop open, and gives whether its last trip was abandoned. */
    Value emit(Value from, Value limit, boolean isFast, Block.Role role, Map<Value, PageGuard> guards) {
        // A trip that guards may cut short carries the iteration before which it must stop.
        boolean canBeCut = !isFast && !guards.isEmpty();
        Block header = open(from, canBeCut ? limit : null, role);
        Block tripStart = b.block();
        Block over = b.block();
        Block end = b.block();
        Block retry = b.coldBlock();
        b.branch(b.op(Op.LT, done(), limit), tripStart, over);
        b.enter(over);
        b.jump(end, b.bool(false));
        b.enter(tripStart);
        ClosedForms first = new ClosedForms(facts.body, facts.shapes, outer, b, done());
        LaneValues values = new LaneValues(facts.body, facts.shapes, strips, first);
        VectorIteration trip =
                new VectorIteration(strips, isFast, done(), first, values, new VectorIteration.WaysOut(end, retry));
        trip.mayStartAskew = canBeCut;
        trip.avoidsMaskedStores = plan.avoidsMaskedStores;
        Value after = b.op(Op.ADD, done(), strips.iterations());
        if (canBeCut) {
            // A trip must not straddle the end of a recurrence's period, so one that starts askew stops early.
            if (facts.recurrences.period() > 1) after = b.op(Op.AND, after, -strips.width);
            after = b.op(Op.MIN, after, header.params()[header.params().length - 1]);
        }
        Lanes active = isFast ? strips.yes : lanesBelow(canBeCut ? after : limit);
        List<Lanes> next = new ArrayList<>(List.of(Lanes.uniform(after)));
        run(trip, active, guards, next);
        b.at(facts.body.header.position());
        if (canBeCut) next.add(Lanes.uniform(limit));
        b.jump(header, StripBuilder.flatten(next));
        if (b.isReached(retry)) {
            Value lanes = b.convert(Op.CONVERT, Kind.I64, b.enter(retry)[0]);
            Value[] same = header.params().clone();
            same[same.length - 1] = b.op(Op.ADD, done(), lanes);
            b.jump(header, same);
        }
        return b.enter(end)[0];
    }

    private Block open(Value from, @Nullable Value stop, Block.Role role) {
        List<Lanes> initial = new ArrayList<>(List.of(Lanes.uniform(from)));
        boolean readsMemory = !facts.recurrences.feedingStores().isEmpty();
        ClosedForms first = readsMemory ? new ClosedForms(facts.body, facts.shapes, outer, b, from) : invariants;
        for (int r = 0; r < scalars.size(); r++) {
            states.add(facts.recurrences.all().get(r).start(strips, scalars.get(r), first));
            initial.addAll(states.get(r));
        }
        int own = initial.size();
        if (stop != null) initial.add(Lanes.uniform(stop));
        Block header = b.loop(role, StripBuilder.flatten(initial));
        List<Lanes> all = StripBuilder.regroup(initial, header.params());
        carried = all.subList(0, own);
        for (int r = 0, next = 1; r < states.size(); next += states.get(r++).size()) {
            states.set(r, carried.subList(next, next + states.get(r).size()));
        }
        return header;
    }

    /** Gives how many iterations the trips before the current one hold. */
    Value done() {
        return carried.get(0).first();
    }

    private Lanes lanesBelow(Value limit) {
        Value left = b.op(Op.MIN, b.op(Op.SUB, limit, done()), strips.width);
        return Lanes.vectors(new Value[] {strips.firstLanes(b.convert(Op.CONVERT, Kind.I32, left))});
    }

    /** Adds to {@code next} what the loop carries after the trip. */
    private void run(VectorIteration trip, Lanes active, Map<Value, PageGuard> guards, List<Lanes> next) {
        Widener widener = new Widener(facts, trip, guards);
        for (int r = 0; r < states.size() && trip.isFast && facts.speculation.needsEarlyChecks; r++) {
            facts.recurrences.all().get(r).checkEarly(trip, states.get(r));
        }
        for (InductionVariable induction : facts.shapes.inductions) {
            if (!induction.hasConstantStep() && outer.isLive(induction.param()))
                trip.values.bind(induction.param(), spread(induction, trip));
        }
        for (int r = 0; r < states.size(); r++) facts.recurrences.all().get(r).enter(trip, states.get(r));
        Map<Recurrence, List<Lanes>> advanced = new HashMap<>();
        for (Recurrence recurrence : facts.recurrences.ahead()) {
            List<Lanes> state = states.get(facts.recurrences.all().indexOf(recurrence));
            advanced.put(
                    recurrence,
                    recurrence.lookAhead(trip, state, new SliceEmitter(facts, trip, widener, active), active));
        }
        MaskedEffects outcome = new Linearizer(plan, trip, widener).run(new ActiveLanes(active, true));
        if (outcome.entries.containsKey(facts.body.header)) {
            widener.bindParameters(
                    facts.body.header, outcome.get(facts.body.header).values());
        }
        for (int r = 0; r < states.size(); r++)
            facts.recurrences.all().get(r).check(trip, states.get(r), outcome, active);

        new StoreEmitter(facts, trip).commit(outcome, active);
        for (int r = 0; r < states.size(); r++) {
            Recurrence recurrence = facts.recurrences.all().get(r);
            List<Lanes> values = new ArrayList<>();
            for (Value variable : recurrence.variables())
                if (facts.isPassed(variable)) values.add(trip.values.get(variable));
            List<Lanes> state = advanced.get(recurrence);
            if (state == null) state = recurrence.advance(trip, states.get(r), values, outcome, active);
            for (Lanes lanes : state) {
                next.add(carried.get(next.size()).isVector() ? strips.spread(lanes) : lanes);
            }
        }
    }

    /** Emits the lanes of an induction variable whose step is not a constant. */
    private Lanes spread(InductionVariable induction, VectorIteration trip) {
        Kind kind = induction.param().type.kind;
        Lanes numbering = Lanes.strided(b.constant(induction.param().type, 0), 1);
        Lanes offsets = strips.apply(Op.MUL, kind, numbering, Lanes.uniform(induction.step(b, outer)));
        return strips.apply(Op.ADD, kind, Lanes.uniform(trip.first.get(induction.param())), offsets);
    }

    /** Emits the recurrences' variables as they are after the loop. */
    List<Value> finish() {
        List<Value> variables = new ArrayList<>();
        for (int r = 0; r < states.size(); r++)
            variables.addAll(facts.recurrences.all().get(r).finish(strips, scalars.get(r), states.get(r), invariants));
        return variables;
    }
}
