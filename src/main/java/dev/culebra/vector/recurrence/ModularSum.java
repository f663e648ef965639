package dev.culebra.vector.recurrence;

import dev.culebra.analysis.ModularStep;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.IterationWindow;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StackBuffer;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@link ModularStep} that the loop does not read, such as a hash modulo a prime. While nothing is negative or overflows,
 * its remainders may wait. So a trip weighs each lane's term by a power of the factor, adds them up, and divides once.
 */
final class ModularSum implements Recurrence {
    /** A trip's weighted terms add up to at most 2 to this power, which leaves room for the scaled variable. */
    private static final int SUM_BITS = 61;

    private final ModularStep step;
    private final UpdatePoint site;
    private final Set<Value> absorbed = new HashSet<>();

    /** In the vector loop that is being emitted, this has the powers of the factor, from a trip's down to 1, and then zeros. */
    private @Nullable StackBuffer powers;

    private ModularSum(ModularStep step, Block latch) {
        this.step = step;
        site = new UpdatePoint(latch, null, true);
        absorbed.add(step.variable());
        for (Value link : step.links()) if (link.op != Op.ADD && link.op != Op.SUB) absorbed.add(link);
    }

    /** Gives null unless the chain is one. */
    static @Nullable ModularSum of(Chain chain, LoopBody body, NeededValues needed) {
        ModularStep step =
                chain.readers.isEmpty() && body.isVariable(chain.variable()) ? ModularStep.of(chain.variable()) : null;
        if (step == null || needed.users(step.variable()).size() > 1) return null;
        for (Value link : step.links())
            if (needed.users(link).size() > 1 || link.block.loop() != body.loop) return null;
        return new ModularSum(step, body.loop.latches().get(0));
    }

    @Override
    public List<Value> variables() {
        return List.of(step.variable());
    }

    @Override
    public UpdatePoint site() {
        return site;
    }

    @Override
    public List<Value> carriedFromSite() {
        return List.of(step.sum());
    }

    @Override
    public boolean absorbs(Value value) {
        return absorbed.contains(value);
    }

    @Override
    public int laneBits() {
        return Long.SIZE;
    }

    @Override
    public int instructions(int lanes) {
        return 8;
    }

    @Override
    public int cyclesToStart() {
        return step.product() == null ? 0 : 200;
    }

    @Override
    public boolean prefersLongTrips() {
        return true;
    }

    private Value modulus(Builder b, ClosedForms invariants) {
        return b.convert(Op.CONVERT, Kind.I64, invariants.get(step.modulus()));
    }

    private Value factor(Builder b, ClosedForms invariants) {
        Value product = step.product();
        if (product == null) return b.i64(1);
        if (product.op == Op.SHL) return b.i64(1L << product.args[1].imm);
        return b.convert(Op.CONVERT, Kind.I64, invariants.get(product.args[absorbs(product.args[0]) ? 1 : 0]));
    }

    /** Emits how large a term can be with no overflow, in Java's step or in a trip's sum. It is negative if none can. */
    private Value largestTerm(Builder b, ClosedForms invariants) {
        Value modulus = modulus(b, invariants);
        Value room = b.op(Op.SUB, b.i64(step.sum().type.kind.max()), b.op(Op.MUL, modulus, factor(b, invariants)));
        Value weightBits =
                step.product() == null ? b.i64(0) : b.op(Op.SUB, b.i64(Long.SIZE), b.op(Op.LEADING_ZEROS, modulus));
        Value inTrip = b.op(Op.USHR, b.i64((1L << SUM_BITS) / StripBuilder.MAX_ITERATIONS), weightBits);
        return b.op(Op.MIN, room, b.op(Op.MIN, inTrip, Integer.MAX_VALUE));
    }

    @Override
    public void narrow(IterationWindow window, Map<Value, Value> initial, ClosedForms invariants, Builder b) {
        Value modulus = modulus(b, invariants);
        Value first = b.convert(Op.CONVERT, Kind.I64, Objects.requireNonNull(initial.get(step.variable())));
        window.require(b.op(Op.BELOW, modulus, 1L << (Integer.SIZE - 1)));
        window.require(b.op(Op.BELOW, factor(b, invariants), 1L << (Integer.SIZE - 1)));
        window.require(b.op(Op.BELOW, first, modulus));
        window.require(b.op(Op.LE, b.i64(0), largestTerm(b, invariants)));
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        Builder b = strips.b;
        powers = new StackBuffer(b, Kind.I32, strips.iterations() + strips.width + 1);
        powers.set(b.i32(strips.iterations() + 1), strips.broadcast(b.i32(0)));
        Value power = b.i64(1);
        for (int k = strips.iterations(); k >= 0; k--) {
            powers.set(b.i32(k), b.convert(Op.CONVERT, Kind.I32, power));
            if (step.product() != null) power = remainder(b, b.op(Op.MUL, power, factor(b, first)), first);
        }
        return List.of(Lanes.uniform(b.convert(Op.CONVERT, Kind.I64, scalars.get(0))));
    }

    /** Neither operand is negative here, and saying so makes a division by a constant cheaper. */
    private Value remainder(Builder b, Value dividend, ClosedForms invariants) {
        return b.op(Op.REM, b.op(Op.AND, dividend, Long.MAX_VALUE), b.op(Op.MAX, modulus(b, invariants), 1));
    }

    /** With zero for the scaled variable, the iteration computes just its term. */
    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        trip.values.bind(step.variable(), trip.strips.constant(step.variable().type.kind, 0));
        trip.values.bind(step.scaled(), trip.strips.constant(step.scaled().type.kind, 0));
    }

    @Override
    public void check(VectorIteration trip, List<Lanes> state, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        MaskedEffects.Effect reached = outcome.entries.get(site);
        if (reached == null) return;
        Lanes terms = reached.values().get(0);
        Value largest = strips.b.convert(Op.CONVERT, terms.kind(), largestTerm(strips.b, trip.first));
        trip.abandonIf(strips.and(active, strips.compare(Op.BELOW, Lanes.uniform(largest), terms)));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        MaskedEffects.Effect reached = outcome.entries.get(site);
        if (reached == null) return state;
        StackBuffer table = Objects.requireNonNull(powers);
        // A short trip starts further down the powers, so its idle lanes get the zeros.
        Value idle = active.isTrue() ? b.i32(0) : b.op(Op.SUB, b.i32(strips.width), strips.count(active.first()));
        Lanes terms = reached.values().get(0);
        terms = terms.kind() == Kind.I32
                ? strips.apply(Op.ZERO_EXTEND, Kind.I64, terms)
                : strips.apply(Op.AND, Kind.I64, terms, strips.constant(Kind.I64, 0xffffffffL));
        Lanes weights = strips.apply(Op.ZERO_EXTEND, Kind.I64, table.read(strips, b.op(Op.ADD, idle, 1)));
        Value weighed = strips.reduce(Op.ADD, strips.apply(Op.MUL, Kind.I64, terms, weights));
        Value scaled = b.op(Op.MUL, state.get(0).first(), b.convert(Op.ZERO_EXTEND, Kind.I64, table.get(idle)));
        return List.of(Lanes.uniform(remainder(b, b.op(Op.ADD, scaled, weighed), trip.first)));
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        return List.of(strips.b.convert(
                Op.CONVERT, step.variable().type.kind, state.get(0).first()));
    }
}
