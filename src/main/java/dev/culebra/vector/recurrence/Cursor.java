package dev.culebra.vector.recurrence;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An int variable that each iteration moves on by one or leaves alone, and the array accesses that it indexes. */
final class Cursor {
    /** An index that is the variable plus a constant, and perhaps plus a value from before the loop. */
    record Place(long offset, @Nullable Value base) {
        Value at(Builder b, Value cursor, ClosedForms invariants) {
            Value index = b.op(Op.ADD, cursor, offset);
            return base == null ? index : b.op(Op.ADD, index, invariants.get(base));
        }
    }

    /** The least and the most that a value can be, or that it can lie above the variable. */
    private record Bounds(long low, long high) {}

    private static final int MAX_DEPTH = 4;
    private static final Bounds UNKNOWN = new Bounds(Integer.MIN_VALUE, Integer.MAX_VALUE);

    final Chain chain;
    final Set<Value> loads = new LinkedHashSet<>();
    final Set<Value> stores = new LinkedHashSet<>();
    /** This holds the tests that end the loop unless a place is below a fixed limit, such as an array's length. */
    final Set<Value> checks = new LinkedHashSet<>();
    /** This holds the indices and conditions that lie between the chain and those accesses and checks. */
    final Set<Value> helpers = new HashSet<>();
    /** This is true if anything else reads the variable. */
    boolean isRead;

    private final LoopBody body;
    private final ShapeAnalysis shapes;
    private final Map<Value, Bounds> offsets = new HashMap<>();

    private Cursor(Chain chain, LoopBody body, ShapeAnalysis shapes) {
        this.chain = chain;
        this.body = body;
        this.shapes = shapes;
        offsets.put(chain.variable(), new Bounds(0, 0));
    }

    /** Gives null unless the chain is one. */
    static @Nullable Cursor of(Chain chain, LoopBody body, ShapeAnalysis shapes, NeededValues needed) {
        boolean counts =
                chain.isStep() && chain.op == Op.ADD && chain.scaleOp == null && !chain.resets && chain.cut == null;
        if (!counts || chain.variable().type != Type.I32 || chain.carried.store() != null) return null;
        Cursor cursor = new Cursor(chain, body, shapes);
        for (Value link : chain.links) {
            if (link.block.loop() != body.loop) return null;
            cursor.offsets.put(link, cursor.bounds(link, MAX_DEPTH));
        }
        Bounds step = cursor.either(chain.carried.nexts(), MAX_DEPTH);
        if (step.low < 0 || step.high > 1) return null;
        for (Value reader : chain.readers) cursor.sort(reader, needed);
        return cursor;
    }

    private Bounds bounds(Value value, int depth) {
        Bounds known = offsets.get(value);
        if (known != null) return known;
        if (value.isConstant()) return new Bounds(value.imm, value.imm);
        if (depth == 0
                || value.type != Type.I32
                || !body.loop.defines(value)
                || value.block.loop() != body.loop
                || body.isVariable(value)) return UNKNOWN;
        if (Chain.isMerge(value)) return either(body.choices(value), depth - 1);
        boolean isBit = (value.op == Op.AND && value.args[1].isConstant(1))
                || (value.op == Op.USHR && value.args[1].isConstant(31));
        if (isBit) return new Bounds(0, 1);
        if (value.op != Op.ADD) return UNKNOWN;
        Bounds left = bounds(value.args[0], depth - 1);
        Bounds right = bounds(value.args[1], depth - 1);
        Bounds sum = new Bounds(left.low + right.low, left.high + right.high);
        return sum.low < UNKNOWN.low || sum.high > UNKNOWN.high ? UNKNOWN : sum;
    }

    private Bounds either(List<Value> choices, int depth) {
        long low = Long.MAX_VALUE;
        long high = Long.MIN_VALUE;
        for (Value choice : new HashSet<>(choices)) {
            Bounds each = bounds(choice, depth);
            low = Math.min(low, each.low);
            high = Math.max(high, each.high);
        }
        return new Bounds(low, high);
    }

    /** Gives null unless an index is a place. */
    @Nullable
    Place placeOf(Value index) {
        Bounds offset = offsets.get(index);
        if (offset != null) return offset.low == offset.high ? new Place(offset.low, null) : null;
        if (index.op != Op.ADD || !body.loop.defines(index)) return null;
        int fixed = shapes.of(index.args[1]).isInvariant() ? 1 : 0;
        Value added = index.args[fixed];
        Place rest = shapes.of(added).isInvariant() ? placeOf(index.args[1 - fixed]) : null;
        if (rest == null || (rest.base != null && !added.isConstant())) return null;
        return added.isConstant() ? new Place(rest.offset + added.imm, rest.base) : new Place(rest.offset, added);
    }

    /** Gives the place of one of its accesses or checks. */
    Place placeIn(Value user) {
        return Objects.requireNonNull(
                placeOf(user.isAccess() ? user.index() : user.args[0].args[1 - limitIn(user.args[0])]));
    }

    /** Gives whether so many elements, from the place of a check or a load, do not all lie below its limit. */
    Lanes lacksRoom(VectorIteration trip, Value user, Value position, Value elements) {
        Builder b = trip.strips.b;
        Value length = user.isAccess()
                ? b.emit(Op.LENGTH, Type.I32, trip.first.get(user.memory()))
                : trip.first.get(user.args[0].args[limitIn(user.args[0])]);
        Value start = b.convert(Op.ZERO_EXTEND, Kind.I64, placeIn(user).at(b, position, trip.first));
        Value end = b.op(Op.ADD, start, b.convert(Op.ZERO_EXTEND, Kind.I64, elements));
        return Lanes.uniform(b.op(Op.LT, b.convert(Op.CONVERT, Kind.I64, length), end));
    }

    private void sort(Value reader, NeededValues needed) {
        if (reader.block.loop() != body.loop) {
            isRead = true;
        } else if (reader.isAccess()) {
            boolean isPlain = reader.usesSlot()
                    && shapes.of(reader.memory()).isInvariant()
                    && AccessForms.elementStride(reader.access(), 1) == 1;
            if (isPlain && placeOf(reader.index()) != null) (reader.op == Op.LOAD ? loads : stores).add(reader);
            else isRead = true;
            isRead |= reader.op == Op.STORE && (chain.contains(reader.data()) || placeOf(reader.data()) != null);
        } else if (body.mayLeave(reader) && helpers.contains(reader.args[0]) && reader.op != Op.SWITCH) {
            checks.add(reader);
        } else if (isBoundsTest(reader, needed) || placeOf(reader) != null) {
            if (helpers.add(reader)) for (Value user : needed.users(reader)) sort(user, needed);
        } else {
            isRead = true;
        }
    }

    /** Tells whether a comparison only ends the loop, and never does while a place is not negative and below an invariant. */
    private boolean isBoundsTest(Value test, NeededValues needed) {
        if (!test.op.isComparison()) return false;
        int limit = limitIn(test);
        if (!shapes.of(test.args[limit]).isInvariant() || (test.op == Op.BELOW && limit == 0)) return false;
        boolean holdsBelow = test.op == Op.NE || (test.op != Op.EQ && limit == 1);
        for (Value user : needed.users(test))
            if (!body.mayLeave(user) || body.staysWhen(user) != holdsBelow) return false;
        return placeOf(test.args[1 - limit]) != null;
    }

    /** Gives which operand of a comparison is the limit. */
    private int limitIn(Value test) {
        return shapes.of(test.args[1]).isInvariant() ? 1 : 0;
    }

    /** Tells whether the variable moves in just those iterations that run one of some blocks. */
    boolean movesJustWith(List<Block> blocks) {
        Set<Block> after = body.reachedFrom(blocks);
        List<Value> work = new ArrayList<>(List.of(chain.variable()));
        Set<Value> seen = new HashSet<>(work);
        while (!work.isEmpty()) {
            Value merge = work.removeLast();
            for (Block way : body.waysInto(merge.block)) {
                Value choice = merge.argumentFrom(way);
                Place place = placeOf(choice);
                if (place == null) {
                    // The choice was made at an earlier merge, so none of the blocks may come after that.
                    if (choice.op != Op.PARAM || !Collections.disjoint(body.reachedFrom(List.of(choice.block)), blocks))
                        return false;
                    if (seen.add(choice)) work.add(choice);
                } else if (place.offset == 0 ? after.contains(way) : !anyDominates(blocks, way)) {
                    return false;
                }
            }
        }
        return true;
    }

    private static boolean anyDominates(List<Block> blocks, Block other) {
        for (Block block : blocks) if (block.dominates(other)) return true;
        return false;
    }
}
