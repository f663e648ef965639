package dev.culebra.vector.recurrence;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Target;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A {@link Cursor} that only stores, as in {@code if (test(x)) out[n++] = x}, or {@code out[n] = x; n += test(x) ? 1 :
 * 0}. It stays a scalar: each strip packs the lanes that move it, stores them, and moves it on by their number.
 *
 * <p>Nothing may be written beyond those lanes. Where masked stores are slow, the fast loop therefore stores whole vectors
 * to a buffer on the stack, and copies that out now and then.
 */
public final class Compression implements Recurrence {
    /** A buffer is emptied when it has this many elements. */
    private static final int BUFFERED = 256;

    private final Cursor cursor;
    /** This has the first store to each place. */
    private final List<Value> outputs = new ArrayList<>();
    /** This has the outputs that every iteration stores to. The last lane's value stays there even if it does not move. */
    private final Set<Value> eager = new HashSet<>();

    /** This has, for each check, the output that it guards. */
    private final Map<Value, Value> guarded = new HashMap<>();
    /** This has each output's buffer, in the vector loop that is being emitted. */
    private final Map<Value, Value> buffers = new LinkedHashMap<>();

    private Compression(Cursor cursor) {
        this.cursor = cursor;
    }

    /** Gives null unless the cursor is one. */
    static @Nullable Compression of(Cursor cursor, LoopBody body) {
        if (cursor.isRead || !cursor.loads.isEmpty() || cursor.stores.isEmpty()) return null;
        Compression compression = new Compression(cursor);
        for (Value store : cursor.stores) {
            if (compression.outputOf(store) != null) continue;
            compression.outputs.add(store);
            List<Block> blocks = new ArrayList<>();
            for (Value other : cursor.stores) {
                if (compression.outputOf(other) != store) continue;
                blocks.add(other.block);
                if (body.loop.alwaysRuns(other.block)) compression.eager.add(store);
            }
            if (!compression.eager.contains(store) && !cursor.movesJustWith(blocks)) return null;
        }
        for (Value check : cursor.checks) {
            Value output = compression.guardedBy(check, body);
            if (output == null) return null;
            compression.guarded.put(check, output);
        }
        return compression;
    }

    private @Nullable Value outputOf(Value store) {
        for (Value output : outputs) if (Aliases.areSamePlace(output, store)) return output;
        return null;
    }

    /** Gives the output whose store runs just when a check does. */
    private @Nullable Value guardedBy(Value check, LoopBody body) {
        for (Value store : cursor.stores) {
            Block block = store.block;
            while (block != check.block && block.predecessors().size() == 1 && !body.forks(block.dominator()))
                block = block.dominator();
            if (block == check.block) return outputOf(store);
        }
        return null;
    }

    @Override
    public List<Value> variables() {
        return List.of(cursor.chain.variable());
    }

    @Override
    public boolean absorbs(Value value) {
        return cursor.stores.contains(value) || cursor.checks.contains(value) || cursor.helpers.contains(value);
    }

    /** Gives what it stores, if it has just one store. */
    public @Nullable Value onlyValue() {
        return cursor.stores.size() == 1 ? cursor.stores.iterator().next().data() : null;
    }

    /** Emits the index of one of its stores, where the cursor has a value. */
    public Value indexOf(Value store, Value position, Builder b, ClosedForms invariants) {
        return cursor.placeIn(store).at(b, position, invariants);
    }

    @Override
    public boolean prefersLongTrips() {
        return true;
    }

    /** The state is the cursor, and how many of the elements before it are still in the buffers. */
    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        buffers.clear();
        return List.of(Lanes.uniform(scalars.get(0)), strips.constant(Kind.I32, 0));
    }

    /** With zero for the variable, its next value says whether an iteration moves it. */
    @Override
    public void enter(VectorIteration trip, List<Lanes> state) {
        trip.values.bind(cursor.chain.variable(), trip.strips.constant(Kind.I32, 0));
    }

    @Override
    public void checkEarly(VectorIteration trip, List<Lanes> state) {
        for (Value check : cursor.checks) {
            trip.cutBefore(
                    cursor.lacksRoom(trip, check, state.get(0).first(), trip.strips.b.i32(trip.strips.iterations())));
        }
    }

    @Override
    public void check(VectorIteration trip, List<Lanes> state, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        Lanes moves = moves(strips, trip.values.get(cursor.chain.variable()), active);
        for (Value check : cursor.checks) {
            Value stored = b.i32(0);
            for (Value mask : strips.spread(moves).parts) stored = b.op(Op.ADD, stored, strips.count(mask));
            // The last lane of an eager output may store without moving. If it does move, this asks for one too many.
            if (eager.contains(guarded.get(check))) stored = b.op(Op.ADD, stored, 1);
            trip.abandonIf(cursor.lacksRoom(trip, check, state.get(0).first(), stored));
        }
    }

    private static Lanes moves(StripBuilder strips, Lanes next, Lanes active) {
        return strips.and(active, strips.compare(Op.NE, next, strips.constant(Kind.I32, 0)));
    }

    @Override
    public List<Lanes> advance(
            VectorIteration trip, List<Lanes> state, List<Lanes> next, MaskedEffects outcome, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        Value[] masks = strips.spread(moves(strips, next.get(0), active)).parts;
        // This has how many lanes move before each strip, and last, in all of them.
        Value[] moved = new Value[masks.length + 1];
        moved[0] = b.i32(0);
        for (int s = 0; s < masks.length; s++) moved[s + 1] = b.op(Op.ADD, moved[s], strips.count(masks[s]));
        Value start = state.get(0).first();
        Value held = state.get(1).first();
        Value end = b.op(Op.ADD, start, moved[masks.length]);
        boolean isBuffered = trip.isFast && trip.avoidsMaskedStores;
        for (Value output : outputs) {
            MaskedEffects.Effect stored = outcome.storeTo(output);
            if (stored == null) continue;
            Lanes values = stored.values().get(0);
            if (isBuffered) buffer(trip, output, values, masks, moved, start, held);
            else store(trip, output, values, masks, moved, start, active);
        }
        if (!isBuffered) return List.of(Lanes.uniform(end), state.get(1));
        Value filled = b.op(Op.ADD, held, moved[masks.length]);
        Diamond hasRoom = Diamond.likely(b, b.op(Op.LT, filled, BUFFERED));
        if (hasRoom.enterThen()) hasRoom.give(filled);
        if (hasRoom.enterElse()) {
            empty(b, end, filled, trip.first);
            hasRoom.give(b.i32(0));
        }
        return List.of(Lanes.uniform(end), Lanes.uniform(hasRoom.join()[0]));
    }

    private void store(
            VectorIteration trip, Value output, Lanes values, Value[] masks, Value[] moved, Value start, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        for (int s = 0; s < masks.length; s++) {
            Value mask = masks[s];
            if (eager.contains(output) && s == masks.length - 1) {
                Value last = b.op(Op.ADD, strips.count(strips.spread(active).first()), -1);
                mask = b.op(Op.OR, mask, b.op(Op.EQ, b.emit(Op.IOTA, strips.type(Kind.I32)), strips.broadcast(last)));
            }
            Value index =
                    b.convert(Op.CONVERT, Kind.I64, indexOf(output, b.op(Op.ADD, start, moved[s]), b, trip.first));
            Value packed = packed(strips, values, s, mask);
            Value memory = trip.first.get(output.memory());
            b.emit(
                    Op.STORE,
                    Type.VOID,
                    0,
                    output.access(),
                    memory,
                    index,
                    packed,
                    strips.firstLanes(strips.count(mask)));
        }
    }

    private void buffer(
            VectorIteration trip, Value output, Lanes values, Value[] masks, Value[] moved, Value start, Value held) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        Access access = inBuffer(output);
        Value buffer = b.emit(
                Op.LOCAL, Type.I64, (long) (BUFFERED + strips.iterations() + Type.MAX_LANES) * access.scale(), null);
        buffers.put(output, buffer);
        for (int s = 0; s < masks.length; s++) {
            b.store(access, buffer, b.op(Op.ADD, held, moved[s]), packed(strips, values, s, masks[s]));
        }
        if (!eager.contains(output)) return;
        int last = masks.length - 1;
        Value lastMoves = b.op(Op.USHR, b.emit(Op.MASK_BITS, Type.I32, masks[last]), strips.width - 1);
        Value position = b.op(Op.SUB, b.op(Op.ADD, start, moved[last + 1]), lastMoves);
        b.store(
                output.access(),
                trip.first.get(output.memory()),
                indexOf(output, position, b, trip.first),
                strips.lastOf(values));
    }

    /** Moves the lanes of a mask together. Iteration numbers need no shuffle, since the mask says what they are. */
    private static Value packed(StripBuilder strips, Lanes values, int strip, Value mask) {
        Builder b = strips.b;
        if (values.isVector() || values.kind() != Kind.I32 || strips.width > MaskTables.MAX_LANES) {
            Value vector = strips.spread(values).parts[strip];
            return b.emit(Op.COMPRESS, vector.type, vector, mask);
        }
        Value numbers = b.op(Op.ADD, MaskTables.members(strips, mask), (long) strip * strips.width);
        return b.op(Op.ADD, strips.broadcast(values.first()), b.op(Op.MUL, numbers, values.stride));
    }

    private static Access inBuffer(Value output) {
        return Access.indexed(output.access().element(), Region.PRIVATE);
    }

    /** Copies the buffers' elements to the places before the cursor. */
    private void empty(Builder b, Value position, Value held, ClosedForms invariants) {
        int bits = Integer.SIZE;
        for (Value output : buffers.keySet()) bits = Math.max(bits, output.data().type.kind.bits);
        StripBuilder strips = new StripBuilder(b, Target.NARROW.vectorBits() / bits, 1);
        Value start = b.op(Op.SUB, position, held);
        Value done = b.loop(Block.Role.BRIEF, b.i32(0)).params()[0];
        Block whole = b.block();
        Block rest = b.block();
        b.branch(b.op(Op.LE, b.op(Op.ADD, done, strips.width), held), whole, rest);
        b.enter(whole);
        copy(strips, start, done, strips.broadcast(b.bool(true)), invariants);
        b.jump(done.block, b.op(Op.ADD, done, strips.width));
        b.enter(rest);
        copy(strips, start, done, strips.firstLanes(b.op(Op.SUB, held, done)), invariants);
    }

    private void copy(StripBuilder strips, Value start, Value done, Value mask, ClosedForms invariants) {
        Builder b = strips.b;
        for (Map.Entry<Value, Value> each : buffers.entrySet()) {
            Value output = each.getKey();
            Value values =
                    b.emit(Op.LOAD, strips.type(output.data().type.kind), 0, inBuffer(output), each.getValue(), done);
            Value index = b.convert(Op.CONVERT, Kind.I64, b.op(Op.ADD, indexOf(output, start, b, invariants), done));
            b.emit(Op.STORE, Type.VOID, 0, output.access(), invariants.get(output.memory()), index, values, mask);
        }
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        if (!buffers.isEmpty())
            empty(strips.b, state.get(0).first(), state.get(1).first(), invariants);
        return List.of(state.get(0).first());
    }
}
