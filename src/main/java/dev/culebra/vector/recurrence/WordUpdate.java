package dev.culebra.vector.recurrence;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.analysis.WordPhase;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A reduction into an element that stays the same for a trip, as in {@code if (c) bits[i >>> 6] |= 1L << i}: see {@link
 * WordPhase}. Each trip folds its lanes and updates the element once. Where each lane gives the bit of its own number, the
 * lanes' mask is that fold already.
 */
public final class WordUpdate implements Recurrence {
    private final MemoryReduction tally;
    private final ShapeAnalysis shapes;
    private final WordPhase phase;
    private final Set<Value> absorbed = new HashSet<>();

    /** If the term is a 0 or a 1 that is shifted by the counter, this is that bit. */
    private @Nullable Value bit;
    /** This has the bits of the counter that make the shift's count. */
    private long countMask;

    private WordUpdate(MemoryReduction tally, ShapeAnalysis shapes, WordPhase phase) {
        this.tally = tally;
        this.shapes = shapes;
        this.phase = phase;
        Collections.addAll(absorbed, tally.load(), tally.store());
    }

    /** Gives null unless a store is one. */
    static @Nullable WordUpdate of(Value store, LoopBody body, ShapeAnalysis shapes, NeededValues needed) {
        WordPhase phase = shapes.phase;
        if (phase == null || !shapes.of(store.index()).isUniform() || !isFromCounter(store.index(), shapes, 2))
            return null;
        MemoryReduction tally = MemoryReduction.at(store, shapes, needed);
        if (tally == null || (tally.update().type.isFloat() && tally.op() == Op.ADD)) return null;
        WordUpdate update = new WordUpdate(tally, shapes, phase);
        update.findBit(body, needed);
        return update;
    }

    private static boolean isFromCounter(Value index, ShapeAnalysis shapes, int depth) {
        if (shapes.of(index).isClosed()) return true;
        if (depth == 0 || !index.op.isLanewise() || !index.isSpeculatable()) return false;
        for (Value arg : index.args) if (!isFromCounter(arg, shapes, depth - 1)) return false;
        return true;
    }

    private void findBit(LoopBody body, NeededValues needed) {
        Value update = tally.update();
        List<Value> path = new ArrayList<>(List.of(update, update.args[update.args[0] == tally.load() ? 1 : 0]));
        // A cast of the term to the element's type changes no bit that is stored.
        int narrow = tally.load().access().element().bytes;
        Op cast = narrow == Byte.BYTES ? Op.SIGN_EXTEND_8 : narrow == Short.BYTES ? Op.SIGN_EXTEND_16 : null;
        if (path.getLast().op == cast) path.add(path.getLast().args[0]);
        boolean clears = update.op == Op.AND && path.getLast().op == Op.NOT;
        if (clears) path.add(path.getLast().args[0]);
        Value shift = path.getLast();
        if ((!clears && update.op != Op.OR && update.op != Op.XOR && update.op != Op.ADD) || shift.op != Op.SHL) return;
        countMask = phase.bitsIn(shift.args[1], shift.type.kind.bits);
        Value shifted = shift.args[0];
        boolean isBit = shifted.isConstant(1) || (shifted.op == Op.AND && shifted.args[1].isConstant(1));
        if (Chain.isMerge(shifted) && body.loop.defines(shifted) && !shifted.block.isLoopHeader()) {
            isBit = true;
            for (Value choice : body.choices(shifted)) isBit &= choice.isConstant(0) || choice.isConstant(1);
        }
        if (countMask == 0 || !isBit) return;
        bit = shifted;
        // What only the update needs has no vectors, so that a long word does not halve the lanes.
        if (!shapes.of(shift.args[1]).isClosed()) path.add(shift.args[1]);
        for (Value step : path)
            if (body.loop.defines(step) && absorbed.containsAll(needed.users(step))) absorbed.add(step);
    }

    /** Tells whether it needs only a mask, and no vector of terms. */
    public boolean takesMask() {
        return bit != null;
    }

    /**
     * Tells whether it and another each change only a lane's own bit of the same word, as where one arm of a branch sets
     * that and the other clears it. The order of the lanes then does not matter between the two.
     */
    public boolean keepsToBitWith(WordUpdate other) {
        Value store = tally.store();
        boolean areAlike = countMask == other.countMask && Aliases.areSamePlace(store, other.tally.store());
        return areAlike && store.block != other.tally.store().block && keepsToBit() && other.keepsToBit();
    }

    private boolean keepsToBit() {
        return bit != null && tally.op() != Op.ADD && tally.load().block == tally.store().block;
    }

    @Override
    public List<Value> variables() {
        return List.of();
    }

    @Override
    public boolean absorbs(Value value) {
        return absorbed.contains(value);
    }

    @Override
    public Value storedBy(Value store) {
        return bit != null ? bit : store.data();
    }

    @Override
    public int instructions(int lanes) {
        return bit != null ? 2 : 4;
    }

    @Override
    public boolean prefersLongTrips() {
        return true;
    }

    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        return List.of();
    }

    /** With a neutral element, what the store is given is the term. */
    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        if (bit == null) trip.values.bind(tally.load(), trip.strips.spread(tally.neutral(trip.strips)));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        Value store = tally.store();
        MaskedEffects.Effect stored = outcome.storeTo(store);
        if (stored == null) return state;
        Lanes when = strips.and(active, stored.when());
        Lanes terms = stored.values().get(0);
        Value folded = bit != null
                ? bits(trip, when, terms)
                : strips.reduce(tally.op(), strips.select(when, terms, tally.neutral(strips)));
        Diamond updates = new Diamond(b, strips.any(when));
        if (updates.enterThen()) {
            tally.fold(b, trip.first.get(store.memory()), inFirstLane(store.index(), trip), folded);
            updates.give();
        }
        if (updates.enterElse()) updates.give();
        updates.join();
        return state;
    }

    private Value bits(VectorIteration trip, Lanes when, Lanes bits) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        Kind kind = tally.load().type.kind;
        Value set = strips.maskBits(strips.and(when, strips.compare(Op.NE, bits, strips.constant(kind, 0))));
        Value first = b.op(Op.AND, b.convert(Op.CONVERT, kind, trip.first.get(phase.counter())), countMask);
        Value placed = b.op(Op.SHL, b.convert(Op.CONVERT, kind, set), first);
        return tally.op() == Op.AND ? b.op(Op.NOT, placed) : placed;
    }

    private Value inFirstLane(Value value, VectorIteration trip) {
        if (shapes.of(value).isClosed()) return trip.first.get(value);
        Value[] args = new Value[value.args.length];
        for (int k = 0; k < args.length; k++) args[k] = inFirstLane(value.args[k], trip);
        return trip.strips.b.emit(value.op, value.type, args);
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        return List.of();
    }
}
