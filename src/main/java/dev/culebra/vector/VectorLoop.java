package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Emits one vector loop: its counter, the state of its recurrences, and the trip inside. */
final class VectorLoop {
    private final Plan plan;
    private final Copier outer;
    private final ClosedForms invariants;
    private final Strips strips;
    private final Builder b;
    private final @Nullable Cell sumCell;
    private final @Nullable PartialSums sums;
    /** For each recurrence, its variables before the loop, and its state at the header. */
    private final List<List<Value>> scalars = new ArrayList<>();

    private final List<List<Lanes>> states = new ArrayList<>();
    /** The number of the trip's first iteration, then the recurrences' states, then partial sums if in registers. */
    private List<Lanes> carried = List.of();

    /** {@code variables} has the values of the recurrences' variables, in order. */
    VectorLoop(
            Plan plan,
            Copier outer,
            ClosedForms invariants,
            Strips strips,
            @Nullable Cell sumCell,
            List<Value> variables) {
        this.plan = plan;
        this.outer = outer;
        this.invariants = invariants;
        this.strips = strips;
        this.sumCell = sumCell;
        b = strips.b;
        sums = sumCell == null ? null : new PartialSums(strips, outer.map(sumCell.memory()));
        int next = 0;
        for (Recurrence recurrence : plan.recurrences) {
            scalars.add(variables.subList(next, next + recurrence.variables().size()));
            next += recurrence.variables().size();
        }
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
        ClosedForms first = new ClosedForms(plan.body, plan.shapes, outer, b, done());
        Trip trip = new Trip(plan, strips, isFast, done(), first, end, retry);
        for (Value load : isFast ? plan.speculation.guardedInFastLoop : plan.speculation.guarded) {
            trip.guards.put(load, Objects.requireNonNull(guards.get(load)));
        }
        Value after = b.op(Op.ADD, done(), strips.iterations());
        if (canBeCut) {
            // A trip must not straddle the end of the partial sums, so one that starts askew stops early.
            if (sums != null) after = b.op(Op.AND, after, -strips.width);
            after = b.op(Op.MIN, after, header.params()[header.params().length - 1]);
        }
        Lanes active = isFast ? strips.yes : lanesBelow(canBeCut ? after : limit);
        List<Lanes> next = new ArrayList<>(List.of(Lanes.uniform(after)));
        if (isFast && plan.packing != null) plan.packing.emit(trip);
        else run(trip, active, canBeCut, next);
        b.at(plan.body.header.position());
        if (canBeCut) next.add(Lanes.uniform(limit));
        b.jump(header, Strips.flatten(next));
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
        for (int r = 0; r < scalars.size(); r++) {
            states.add(plan.recurrences.get(r).start(strips, scalars.get(r), invariants));
            initial.addAll(states.get(r));
        }
        if (sums != null && sums.fitRegisters()) initial.add(sums.read(b.i32(0), strips.yes));
        int own = initial.size();
        if (stop != null) initial.add(Lanes.uniform(stop));
        Block header = b.loop(role, Strips.flatten(initial));
        List<Lanes> all = Strips.regroup(initial, header.params());
        carried = all.subList(0, own);
        for (int r = 0, next = 1; r < states.size(); next += states.get(r++).size()) {
            states.set(r, carried.subList(next, next + states.get(r).size()));
        }
        return header;
    }

    /** How many iterations the trips before the current one hold. */
    Value done() {
        return carried.get(0).first();
    }

    private Lanes lanesBelow(Value limit) {
        Value left = b.op(Op.MIN, b.op(Op.SUB, limit, done()), strips.width);
        return Lanes.vectors(new Value[] {strips.firstLanes(b.convert(Op.CONVERT, Kind.I32, left))});
    }

    /** Adds to {@code next} what the loop carries after the trip. */
    private void run(Trip trip, Lanes active, boolean mayStartAskew, List<Lanes> next) {
        Widener widener = new Widener(plan, trip);
        for (Induction induction : plan.shapes.inductions) {
            if (induction.addend() != null && outer.isLive(induction.param()))
                widener.bind(induction.param(), spread(induction, trip));
        }
        for (int r = 0; r < states.size(); r++) plan.recurrences.get(r).enter(widener, states.get(r));
        Outcome outcome = new Linearizer(plan, trip, widener).run(new Active(active, true));
        if (outcome.entries.containsKey(plan.body.header)) {
            widener.bindParameters(
                    plan.body.header, outcome.get(plan.body.header).values());
        }
        for (int r = 0; r < states.size(); r++) plan.recurrences.get(r).check(trip, states.get(r), outcome, active);

        new Stores(plan, trip).commit(outcome, active);
        for (int r = 0; r < states.size(); r++) {
            Recurrence recurrence = plan.recurrences.get(r);
            List<Lanes> values = new ArrayList<>();
            for (Value variable : recurrence.variables())
                if (plan.isPassed(variable)) values.add(widener.get(variable));
            for (Lanes lanes : recurrence.advance(trip, states.get(r), values, outcome, active)) {
                next.add(carried.get(next.size()).isVector() ? strips.spread(lanes) : lanes);
            }
        }
        if (sums != null && sumCell != null) {
            Value term = trip.first.get(sumCell.index());
            Lanes among = mayStartAskew ? active : strips.yes;
            Lanes old = sums.fitRegisters() ? carried.getLast() : sums.read(term, among);
            Lanes added = strips.select(
                    active,
                    strips.apply(
                            Op.ADD, Kind.F64, old, outcome.get(sumCell).values().get(0)),
                    old);
            if (sums.fitRegisters()) next.add(added);
            else sums.write(term, added, among);
        }
    }

    /** An induction whose step is not a constant. */
    private Lanes spread(Induction induction, Trip trip) {
        Kind kind = induction.param().type.kind;
        Lanes numbering = Lanes.strided(b.constant(induction.param().type, 0), 1);
        Lanes offsets = strips.apply(Op.MUL, kind, numbering, Lanes.uniform(induction.step(b, outer)));
        return strips.apply(Op.ADD, kind, Lanes.uniform(trip.first.get(induction.param())), offsets);
    }

    /** After the loop: the recurrences' variables. */
    List<Value> finish() {
        if (sums != null && sums.fitRegisters()) sums.write(b.i32(0), carried.getLast(), strips.yes);
        List<Value> variables = new ArrayList<>();
        for (int r = 0; r < states.size(); r++)
            variables.addAll(plan.recurrences.get(r).finish(strips, scalars.get(r), states.get(r), invariants));
        return variables;
    }
}
