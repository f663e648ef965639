package dev.culebra.vector.recurrence;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.IterationWindow;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A variable that the loop scales by a fixed factor and does not read, as in {@code h = 31 * h + c} or {@code bits = bits
 * << 1 | bit}. Each lane follows Horner's rule over its own terms, with the factor of a whole trip. The lanes are then the
 * terms of one short polynomial, whose value is the variable's.
 */
final class HornerSum implements Recurrence {
    private final Chain chain;
    private final StepAlgebra steps;

    private HornerSum(Chain chain) {
        this.chain = chain;
        steps = StepAlgebra.of(chain);
    }

    /** Gives null unless the chain is one. */
    static @Nullable HornerSum of(Chain chain, ShapeAnalysis shapes) {
        boolean isUnread = chain.isStep() && chain.readers.isEmpty();
        return isUnread && chain.scaling(shapes) == Chain.Scaling.FIXED ? new HornerSum(chain) : null;
    }

    @Override
    public List<Value> variables() {
        return List.of(chain.variable());
    }

    @Override
    public void narrow(IterationWindow window, Map<Value, Value> initial, ClosedForms invariants, Builder b) {
        steps.requireCut(window, b, Objects.requireNonNull(initial.get(chain.variable())));
    }

    @Override
    public int cyclesToStart() {
        return 30;
    }

    /** The last lane has the factor one, so the initial value goes there. */
    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        Value[] sums = strips.spread(strips.constant(steps.kind(), 0)).parts;
        Value last = sums[strips.count - 1];
        sums[strips.count - 1] = strips.b.emit(Op.INSERT, last.type, strips.width - 1, null, last, scalars.get(0));
        return List.of(Lanes.vectors(sums));
    }

    /** With zero for the variable, the iteration computes just its term. */
    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        trip.values.bind(chain.variable(), trip.strips.constant(steps.kind(), 0));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        Value factor = StepEmitter.fixedFactor(chain, strips, trip.first);
        Value[] terms = strips.spread(next.get(0)).parts.clone();
        Value ofTrip =
                active.isTrue() ? steps.repeat(b, factor, strips.iterations()) : b.constant(factor.type, steps.one());
        if (!active.isTrue()) {
            // The terms of a short trip move up until the latest is in the last lane.
            Value count = strips.count(active.first());
            Value idle =
                    strips.broadcast(b.convert(Op.CONVERT, steps.kind(), b.op(Op.SUB, b.i32(strips.width), count)));
            Value sources = b.op(Op.SUB, b.emit(Op.IOTA, idle.type), idle);
            terms[0] = b.op(
                    Op.SELECT, b.op(Op.LT, sources, 0), b.constant(idle.type, 0), strips.permute(terms[0], sources));
            for (int bit = 1; bit <= strips.width; bit *= 2) {
                Value longer = steps.compose(b, ofTrip, steps.repeat(b, factor, bit));
                ofTrip = b.op(Op.SELECT, b.op(Op.NE, b.op(Op.AND, count, bit), 0), longer, ofTrip);
            }
        }
        for (int s = 0; s < terms.length; s++)
            terms[s] = steps.apply(b, state.get(0).parts[s], strips.broadcast(ofTrip), terms[s]);
        return List.of(Lanes.vectors(terms));
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        Builder b = strips.b;
        Value factor = StepEmitter.fixedFactor(chain, strips, invariants);
        Value[] parts = state.get(0).parts;
        Value sums = parts[0];
        Value ofStrip = strips.broadcast(steps.repeat(b, factor, strips.width));
        for (int s = 1; s < parts.length; s++) sums = steps.apply(b, sums, ofStrip, parts[s]);
        for (int half = strips.width / 2; half > 0; half /= 2) {
            int[] earlier = new int[strips.width];
            for (int k = 0; k < earlier.length; k++) earlier[k] = k ^ half;
            sums = steps.apply(
                    b, strips.pick(new Value[] {sums}, earlier), strips.broadcast(steps.repeat(b, factor, half)), sums);
        }
        return List.of(steps.result(b, strips.lane(sums, strips.width - 1), chain.variable().type));
    }
}
