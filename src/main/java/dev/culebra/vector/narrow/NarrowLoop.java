package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import java.util.ArrayList;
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

    /** Emits whether the plan's guesses are right. */
    public Value applies() {
        Value applies = b.bool(true);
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
        Value[] initial = new Value[1 + variables.size()];
        initial[0] = from;
        for (int k = 1; k < initial.length; k++)
            initial[k] = trip.accumulators.get(k - 1).start(parts);
        Block header = b.loop(Block.Role.VECTOR, initial);
        Value done = header.params()[0];
        Value[] shares = Arrays.copyOfRange(header.params(), 1, initial.length);
        Block more = b.block();
        Block over = b.block();
        Block abandon = b.block();
        Block end = b.block();
        b.branch(b.op(Op.LT, done, limit), more, over);
        b.enter(over);
        b.jump(end, b.bool(false), done);

        b.enter(more);
        Value[] next = new Value[initial.length];
        System.arraycopy(emitTrip(done, shares, abandon), 0, next, 1, shares.length);
        b.at(plan.loop.body().header.position());
        next[0] = b.op(Op.ADD, done, plan.iterations);
        b.jump(header, next);
        if (b.isReached(abandon)) {
            Value passed = b.enter(abandon)[0];
            b.jump(end, b.bool(true), b.op(Op.ADD, done, passed));
        }

        List<Value> outcome = new ArrayList<>(List.of(b.enter(end)));
        NarrowValues after = new NarrowValues(trip.widths, parts, invariants, trip.tables);
        for (int k = 0; k < shares.length; k++) {
            Value folded = trip.accumulators.get(k).finish(after, shares[k], variables.get(k));
            outcome.add(
                    b.isReached(abandon) ? b.op(Op.SELECT, b.op(Op.EQ, done, from), variables.get(k), folded) : folded);
        }
        return outcome;
    }

    private Value[] emitTrip(Value done, Value[] shares, Block abandon) {
        Scalars first = new InTrip(new ClosedForms(plan.loop.body(), plan.loop.shapes(), outer, b, done));
        try {
            return trip.emit(new NarrowValues(trip.widths, parts, first, trip.tables), done, shares, abandon);
        } catch (Obstacle obstacle) {
            throw new IllegalStateException("the trial went through, and yet " + obstacle.cause(), obstacle);
        }
    }
}
