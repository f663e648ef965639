package dev.culebra.vector.emit;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.analysis.WordPhase;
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
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Emits one vector loop: its counter, the state of its recurrences, and the trip inside. */
final class VectorLoop {
    private final VectorPlan plan;
    private final LoopFacts facts;
    private final List<Recurrence> recurrences;
    private final Copier outer;
    private final ClosedForms invariants;
    private final StripBuilder strips;
    private final Builder b;
    private final boolean isFast;
    private final boolean usesPacks;

    /** This holds, for each recurrence, its variables before the loop. */
    private final List<List<Value>> scalars;
    /** This holds each recurrence's state at the header. */
    private final IdentityHashMap<Recurrence, List<Lanes>> states = new IdentityHashMap<>();
    /** The header carries the number of the trip's first iteration, and then the recurrences' states. */
    private List<Lanes> carried = List.of();

    /** {@code variables} has the values of the recurrences' variables, in order. */
    VectorLoop(
            VectorPlan plan,
            Copier outer,
            ClosedForms invariants,
            StripBuilder strips,
            boolean isFast,
            List<Value> variables) {
        this.plan = plan;
        this.facts = plan.facts;
        this.outer = outer;
        this.invariants = invariants;
        this.strips = strips;
        this.isFast = isFast;
        usesPacks = isFast && !plan.packs.isEmpty();
        recurrences = facts.recurrences.all();
        b = strips.b;
        scalars = facts.recurrences.split(variables);
    }

    /** Leaves the block after the loop open, and gives whether its last trip was abandoned. */
    Value emit(Value from, Value limit, Block.Role role, Map<Value, PageGuard> guards) {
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
        // The counter moves on after its last use, so that one register serves for both values.
        ClosedForms first = facts.direction > 0 ? new ClosedForms(facts.body, facts.shapes, outer, b, done()) : null;
        Value after = endOfTrip(canBeCut ? header.params()[header.params().length - 1] : null);
        Value stop = isFast ? after : b.op(Op.MIN, after, limit);
        if (first == null) first = new ClosedForms(facts.body, facts.shapes, outer, b, b.op(Op.ADD, stop, -1));
        LaneValues values = new LaneValues(facts.body, facts.shapes, strips, first, facts.direction);
        VectorIteration trip =
                new VectorIteration(strips, isFast, done(), first, values, new VectorIteration.WaysOut(end, retry));
        trip.mayStartAskew = canBeCut;
        trip.avoidsMaskedStores = plan.avoidsMaskedStores;
        Lanes active = isFast
                ? strips.yes
                : Lanes.vector(strips.firstLanes(b.convert(Op.CONVERT, Kind.I32, b.op(Op.SUB, stop, done()))));
        List<Lanes> next = new ArrayList<>(List.of(Lanes.uniform(after)));
        for (Lanes lanes : run(trip, active, guards))
            next.add(carried.get(next.size()).isVector() ? strips.spread(lanes) : lanes);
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
        boolean readsMemory = !facts.recurrences.feedingStores().isEmpty();
        ClosedForms first = readsMemory ? new ClosedForms(facts.body, facts.shapes, outer, b, from) : invariants;
        for (int r = 0; r < scalars.size(); r++)
            states.put(recurrences.get(r), recurrences.get(r).start(strips, scalars.get(r), first));
        if (usesPacks) PackEmitter.rearrange(plan.packs, strips, states, true);
        List<Lanes> initial = new ArrayList<>(List.of(Lanes.uniform(from)));
        for (Recurrence recurrence : recurrences) initial.addAll(stateOf(recurrence));
        int own = initial.size();
        if (stop != null) initial.add(Lanes.uniform(stop));
        Block header = b.loop(role, StripBuilder.flatten(initial));
        carried = StripBuilder.regroup(initial, header.params()).subList(0, own);
        int next = 1;
        for (Recurrence recurrence : recurrences) {
            states.put(
                    recurrence, carried.subList(next, next + stateOf(recurrence).size()));
            next += stateOf(recurrence).size();
        }
        return header;
    }

    private List<Lanes> stateOf(Recurrence recurrence) {
        return Objects.requireNonNull(states.get(recurrence));
    }

    /** Gives how many iterations the trips before the current one hold. */
    Value done() {
        return carried.get(0).first();
    }

    /** A trip must not straddle the end of a word or of a recurrence's period, so one that starts askew stops early. */
    private Value endOfTrip(@Nullable Value cut) {
        Value after = b.op(Op.ADD, done(), strips.iterations());
        WordPhase phase = facts.shapes.phase;
        if (phase != null && !isFast) {
            Value counter = b.op(Op.ADD, b.convert(Op.CONVERT, Kind.I64, invariants.get(phase.counter())), done());
            after = b.op(Op.SUB, after, b.op(Op.AND, counter, strips.width - 1));
        }
        if (cut == null) return after;
        return b.op(Op.MIN, facts.recurrences.period() > 1 ? b.op(Op.AND, after, -strips.width) : after, cut);
    }

    /** Emits a trip, and gives the recurrences' states after it. */
    private List<Lanes> run(VectorIteration trip, Lanes active, Map<Value, PageGuard> guards) {
        Widener widener = new Widener(facts, trip, guards);
        for (Recurrence recurrence : recurrences) {
            if (isFast && facts.speculation.needsEarlyChecks) recurrence.checkEarly(trip, stateOf(recurrence));
        }
        for (InductionVariable induction : facts.shapes.inductions) {
            if (!induction.hasConstantStep() && outer.isLive(induction.param()))
                trip.values.bind(induction.param(), spread(induction, trip));
        }
        for (Recurrence recurrence : recurrences) recurrence.enter(trip, stateOf(recurrence));
        IdentityHashMap<Recurrence, List<Lanes>> advanced = new IdentityHashMap<>();
        for (Recurrence recurrence : facts.recurrences.ahead()) {
            SliceEmitter ahead = new SliceEmitter(facts, trip, widener, active);
            advanced.put(recurrence, recurrence.lookAhead(trip, stateOf(recurrence), ahead, active));
        }

        MaskedEffects outcome = new Linearizer(plan, trip, widener).run(new ActiveLanes(active, true));
        Block header = facts.body.header;
        if (outcome.entries.containsKey(header))
            widener.bindParameters(header, outcome.get(header).values());
        for (Recurrence recurrence : recurrences) recurrence.check(trip, stateOf(recurrence), outcome, active);

        Map<StoreGroup, Value[][]> records =
                usesPacks ? new PackEmitter(plan.packs, trip).emit(states, advanced) : Map.of();
        new StoreEmitter(facts, trip).commit(outcome, active, records);
        List<Lanes> after = new ArrayList<>();
        for (Recurrence recurrence : recurrences) {
            List<Lanes> next = new ArrayList<>();
            for (Value variable : recurrence.variables()) next.add(trip.values.get(variable));
            List<Lanes> state = advanced.get(recurrence);
            after.addAll(state != null ? state : recurrence.advance(trip, stateOf(recurrence), next, outcome, active));
        }
        return after;
    }

    /** Emits the lanes of an induction variable whose step is not a constant. */
    private Lanes spread(InductionVariable induction, VectorIteration trip) {
        Kind kind = induction.param().type.kind;
        Lanes numbering = Lanes.strided(b.constant(induction.param().type, 0), facts.direction);
        Lanes offsets = strips.apply(Op.MUL, kind, numbering, Lanes.uniform(induction.step(b, outer)));
        return strips.apply(Op.ADD, kind, Lanes.uniform(trip.first.get(induction.param())), offsets);
    }

    /** Emits the recurrences' variables as they are after the loop. */
    List<Value> finish() {
        if (usesPacks) PackEmitter.rearrange(plan.packs, strips, states, false);
        List<Value> variables = new ArrayList<>();
        for (int r = 0; r < scalars.size(); r++) {
            variables.addAll(
                    recurrences.get(r).finish(strips, scalars.get(r), stateOf(recurrences.get(r)), invariants));
        }
        return variables;
    }
}
