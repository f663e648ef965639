package dev.culebra.vector.recurrence;

import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The 32 partial sums of {@code sumDouble}, and all that the vectoriser knows of their three ops. The sums live in
 * memory, and in registers for a loop whose trips are just that wide.
 *
 * @param add the instruction that adds an iteration's term
 */
public record PartialSums(Value add, UpdatePoint site) implements Recurrence {
    private static final Access SUM = Access.indexed(Element.F64, Region.PRIVATE);

    /** Tells whether an instruction is one of the three ops, which no back end takes. */
    public static boolean needsLowering(Value value) {
        return value.op == Op.SUM_BEGIN || value.op == Op.SUM_ADD || value.op == Op.SUM_END;
    }

    /** Tells whether an instruction adds a term. */
    public static boolean isTerm(Value value) {
        return value.op == Op.SUM_ADD;
    }

    /** Refuses a loop that holds a whole sum, or in which the lanes of a trip would not add consecutive terms. */
    public static void requireVectorForm(Value value, Loop loop) throws Obstacle {
        if (!needsLowering(value)) return;
        if (!isTerm(value)) throw new Obstacle("it has a sumDouble inside", value);
        if (!loop.alwaysRuns(value.block)) throw new Obstacle("it skips terms of a sum", value);
    }

    /** Gives null if the loop adds no terms. */
    static @Nullable PartialSums of(LoopBody body, ShapeAnalysis shapes) throws Obstacle {
        Value add = null;
        for (Value value : body.values) {
            if (!isTerm(value)) continue;
            Shape number = shapes.of(value.args[1]);
            boolean isPlain =
                    value.block.loop() == body.loop && shapes.of(value.args[0]).isInvariant();
            if (add != null || !isPlain || !number.isClosed() || number.stride() != 1) {
                throw new Obstacle("it does not add one term of a sum in each iteration", value);
            }
            add = value;
        }
        return add == null ? null : new PartialSums(add, new UpdatePoint(add.block, null, true));
    }

    @Override
    public List<Value> variables() {
        return List.of();
    }

    @Override
    public boolean absorbs(Value value) {
        return value == add;
    }

    @Override
    public List<Value> carriedFromSite() {
        return List.of(add.args[2]);
    }

    @Override
    public int period() {
        return Frame.PARTIAL_SUMS;
    }

    /** A loop may start at any term, so the sums are rotated until the one that its first iteration adds to is first. */
    @Override
    public List<Value> prepare(StripBuilder strips, List<Value> initial, ClosedForms invariants) {
        rotate(strips, invariants.get(add.args[0]), invariants.get(add.args[1]));
        return initial;
    }

    @Override
    public List<Value> restore(StripBuilder strips, List<Value> initial, List<Value> passed, ClosedForms invariants) {
        rotate(strips, invariants.get(add.args[0]), strips.b.op(Op.NEG, invariants.get(add.args[1])));
        return passed;
    }

    private static void rotate(StripBuilder model, Value address, Value distance) {
        Builder b = model.b;
        StripBuilder strips = new StripBuilder(b, model.width, Frame.PARTIAL_SUMS / model.width);
        Value first = place(b, distance, 0);
        Diamond isNeedless = Diamond.likely(b, b.op(Op.EQ, first, 0));
        if (isNeedless.enterThen()) isNeedless.give();
        if (isNeedless.enterElse()) {
            Value twice = b.emit(Op.LOCAL, Type.I64, 2L * Frame.PARTIAL_SUMS * Double.BYTES, null);
            Value[] parts = read(strips, address, b.i32(0), strips.yes).parts.clone();
            for (int s = 0; s < 2 * parts.length; s++)
                b.store(SUM, twice, b.i32(s * strips.width), parts[s % parts.length]);
            for (int s = 0; s < parts.length; s++) {
                parts[s] = b.emit(
                        Op.LOAD, strips.type(Kind.F64), 0, SUM, twice, b.op(Op.ADD, first, (long) s * strips.width));
            }
            write(strips, address, b.i32(0), Lanes.vectors(parts), strips.yes);
            isNeedless.give();
        }
        isNeedless.join();
    }

    /** The state is the sums if each lane of a trip has one to itself, and else empty. */
    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms invariants) {
        if (strips.iterations() != Frame.PARTIAL_SUMS) return List.of();
        return List.of(read(strips, invariants.get(add.args[0]), strips.b.i32(0), strips.yes));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Value address = trip.first.get(add.args[0]);
        Value number = strips.b.convert(Op.CONVERT, Kind.I32, trip.iteration);
        // The idle lanes of a trip that starts askew lie beyond the last sum.
        Lanes among = trip.mayStartAskew ? active : strips.yes;
        Lanes old = state.isEmpty() ? read(strips, address, number, among) : state.get(0);
        Lanes terms = outcome.get(site).values().get(0);
        Lanes added = strips.select(active, strips.apply(Op.ADD, Kind.F64, old, terms), old);
        if (!state.isEmpty()) return List.of(added);
        write(strips, address, number, added, among);
        return state;
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        if (!state.isEmpty()) write(strips, invariants.get(add.args[0]), strips.b.i32(0), state.get(0), strips.yes);
        return List.of();
    }

    /** Reads the sums that the lanes add to, where {@code number} is that of the first lane's term. */
    private static Lanes read(StripBuilder strips, Value address, Value number, Lanes among) {
        Builder b = strips.b;
        Value[] masks = strips.spread(among).parts;
        Value[] parts = new Value[strips.count];
        for (int s = 0; s < parts.length; s++) {
            Value place = place(b, number, s * strips.width);
            parts[s] = b.emit(Op.LOAD, strips.type(Kind.F64), 0, SUM, address, place, masks[s]);
        }
        return Lanes.vectors(parts);
    }

    private static void write(StripBuilder strips, Value address, Value number, Lanes sums, Lanes among) {
        Builder b = strips.b;
        Value[] masks = strips.spread(among).parts;
        Value[] parts = strips.spread(sums).parts;
        for (int s = 0; s < parts.length; s++) {
            b.emit(Op.STORE, Type.VOID, 0, SUM, address, place(b, number, s * strips.width), parts[s], masks[s]);
        }
    }

    /** Gives the index of the sum that takes term {@code number + offset}. */
    private static Value place(Builder b, Value number, int offset) {
        return b.op(Op.AND, b.op(Op.ADD, number, offset), Frame.PARTIAL_SUMS - 1);
    }

    /** Replaces one of the three ops outside a vector loop, and gives its result if it has one. */
    public static @Nullable Value lower(Builder b, Target target, Op op, Value[] args) {
        if (op == Op.SUM_ADD) {
            Value place = place(b, args[1], 0);
            b.store(SUM, args[0], place, b.op(Op.ADD, b.load(SUM, args[0], place), args[2]));
            return null;
        }
        int lanes = target.vectorBits() / Double.SIZE;
        StripBuilder strips = new StripBuilder(b, lanes, Frame.PARTIAL_SUMS / lanes);
        if (op == Op.SUM_END) return strips.reduce(Op.ADD, read(strips, args[0], b.i32(0), strips.yes));
        write(strips, args[0], b.i32(0), strips.constant(Kind.F64, 0), strips.yes);
        return null;
    }
}
