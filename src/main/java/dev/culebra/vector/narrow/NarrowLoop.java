package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.lanes.ClosedForms;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** Emits the loop that a {@link NarrowPlan} describes, as the fast loop in front of a scalar one. */
public final class NarrowLoop {
    private final NarrowPlan plan;
    private final NarrowTrip trip;
    private final Copier outer;
    private final Builder b;
    private final Parts parts;
    private final Scalars invariants;

    /** In {@code outer}, the scalar loop's parameters are bound to their initial values. */
    public NarrowLoop(NarrowPlan plan, Copier outer, ClosedForms first, Builder b) {
        this.plan = plan;
        this.trip = plan.trip;
        this.outer = outer;
        this.b = b;
        parts = new Parts(b, plan.iterations);
        invariants = new InTrip(first);
    }

    private record InTrip(ClosedForms first) implements Scalars {
        @Override
        public Value get(Value value) {
            return first.get(value);
        }
    }

    /** Emits whether the plan's guesses are right, and the trips that start in a range are worth setting up for. */
    public Value applies(Value from, Value limit) {
        Value applies = b.op(Op.LT, b.op(Op.ADD, from, Math.max(0, trip.tables.setUpCost() - plan.iterations)), limit);
        for (Map.Entry<Value, Interval> guess : trip.assumed.entrySet()) {
            Value offset = b.op(
                    Op.ADD,
                    invariants.get(trip.widths.flow.originOf(guess.getKey()).value()),
                    -guess.getValue().low());
            applies = b.op(
                    Op.AND,
                    applies,
                    b.op(
                            Op.BELOW,
                            offset,
                            guess.getValue().high() - guess.getValue().low() + 1));
        }
        return applies;
    }

    /**
     * Emits trips from iteration {@code from}, while their first iteration is below {@code limit}. Gives whether the
     * last was abandoned, how many iterations are then done, and the variables.
     */
    public List<Value> emit(Value from, Value limit, List<Value> variables) {
        trip.tables.copy(parts, invariants);
        Value[] shares = new Value[variables.size()];
        for (int k = 0; k < shares.length; k++)
            shares[k] = trip.accumulators.get(k).start(parts, variables.get(k));
        Block end = b.block();
        Value[] state = NarrowTrip.outcome(b.bool(false), from, shares);
        if (plan.unrolling() > 1) state = loop(state, limit, plan.unrolling(), Block.Role.VECTOR, end);
        state = loop(state, limit, 1, plan.unrolling() > 1 ? Block.Role.BRIEF : Block.Role.VECTOR, end);
        boolean mayStopEarly = b.isReached(end);
        b.jump(end, state);

        Value[] outcome = b.enter(end).clone();
        NarrowValues after = new NarrowValues(trip.widths, parts, invariants, 0, trip.tables);
        Value hasNoTrip = mayStopEarly ? b.op(Op.EQ, outcome[1], from) : b.bool(false);
        for (int k = 0; k < shares.length; k++) {
            Value folded = trip.accumulators.get(k).finish(after, outcome[2 + k], variables.get(k));
            outcome[2 + k] = b.op(Op.SELECT, hasNoTrip, variables.get(k), folded);
        }
        return List.of(outcome);
    }

    /** Emits a loop of some trips in a row, from one {@link NarrowTrip#outcome} to the next. */
    private Value[] loop(Value[] before, Value limit, int trips, Block.Role role, Block end) {
        LoopBody body = plan.loop.body();
        Value lastStart = b.op(Op.SUB, limit, (trips - 1L) * plan.iterations);
        Block header = b.loop(role, before);
        Value done = header.params()[1];
        Block more = b.block();
        Block over = b.block();
        b.branch(b.op(Op.LT, done, lastStart), more, over);
        b.enter(more);
        Scalars first = new InTrip(new ClosedForms(body, plan.loop.shapes(), outer, b, done));
        Value[] shares = Arrays.copyOfRange(header.params(), 2, before.length);
        try {
            for (int skipped = 0; skipped < trips * plan.iterations; skipped += plan.iterations) {
                NarrowValues values = new NarrowValues(trip.widths, parts, first, skipped, trip.tables);
                shares = trip.emit(values, b.op(Op.ADD, done, skipped), shares, end);
            }
        } catch (Obstacle obstacle) {
            throw new IllegalStateException("the trial went through, and yet " + obstacle.cause(), obstacle);
        }
        b.at(body.header.position());
        b.jump(header, NarrowTrip.outcome(before[0], b.op(Op.ADD, done, (long) trips * plan.iterations), shares));
        b.enter(over);
        return NarrowTrip.outcome(before[0], done, Arrays.copyOfRange(header.params(), 2, before.length));
    }
}
