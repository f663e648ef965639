package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.narrow.Dataflow.Origin;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** What one trip in narrow lanes does, for one set of assumptions about the loop's invariants. */
final class NarrowTrip {
    /** The stores of one record. A record of one field may be stored only {@code when} a condition holds. */
    private record RecordStore(Value lowest, int stride, List<Value> fields, Value when) {}

    final LaneWidths widths;
    final Map<Value, Interval> assumed;
    final ByteTables tables = new ByteTables();
    final List<Accumulator> accumulators = new ArrayList<>();

    /**
     * The loop goes on where, for each entry, the uniform key or the value holds. So the bounds check of a table that
     * is long enough for every index is one scalar test.
     */
    private final Map<Value, Value> conditions = new LinkedHashMap<>();

    private final List<RecordStore> stores = new ArrayList<>();
    private final List<Value> variables = new ArrayList<>();
    private final List<Origin> guarded = new ArrayList<>();

    NarrowTrip(NarrowCandidate loop, Flattener flat, int narrowest, Map<Value, Interval> assumed) throws Obstacle {
        this.assumed = assumed;
        Dataflow flow = flat.flow;
        widths = new LaneWidths(flow, new ValueRanges(flow, assumed), narrowest);
        Narrower narrower = new Narrower(flow, widths.ranges);
        for (Value condition : flat.conditions) require(flow, narrower.rewrite(condition));
        for (Map.Entry<Value, Value> each : flat.next.entrySet()) {
            variables.add(each.getKey());
            accumulators.add(
                    flow.delayed.containsKey(each.getKey())
                            ? new Delay(each.getKey(), narrower.rewrite(each.getValue()), widths)
                            : Accumulators.find(each.getKey(), each.getValue(), widths, narrower));
        }
        for (Origin origin : flow.origins) if (loop.guarded().contains(origin.value())) guarded.add(origin);
        for (List<StoreGroup> record : loop.records()) {
            Value lowest = record.get(0).store;
            List<Value> fields = new ArrayList<>();
            Value when = flat.storedTo(record.get(0)).when();
            for (StoreGroup field : record) {
                fields.add(narrower.rewrite(flat.storedTo(field).value()));
                if (record.size() > 1 && !flat.storedTo(field).when().isConstant(1))
                    throw new Obstacle("only some iterations store");
            }
            int stride = (int) loop.shapes().of(lowest.index()).stride()
                    * lowest.access().scale();
            stores.add(new RecordStore(lowest, stride, fields, narrower.rewrite(when)));
        }
    }

    private void require(Dataflow flow, Value condition) {
        boolean hasExcuse = condition.op == Op.OR && flow.isUniform(condition.args[1]);
        Value excuse = hasExcuse ? condition.args[1] : flow.b.bool(false);
        Value own = hasExcuse ? condition.args[0] : condition;
        conditions.put(excuse, flow.b.op(Op.AND, conditions.getOrDefault(excuse, own), own));
    }

    /**
     * Emits a trip, and gives the accumulators' shares after it. A trip that cannot be completed jumps to {@code end}
     * instead, with whether the loop may end in it, how many iterations are done, and the shares by then.
     *
     * @param start the number of the trip's first iteration
     */
    Value[] emit(NarrowValues values, Value start, Value[] shares, Block end) throws Obstacle {
        Builder b = values.parts.b;
        for (Origin load : guarded) {
            Block on = leaveIf(b, b.op(Op.NOT, values.streams.staysInPage(load.value(), load.stride())), start);
            b.jump(end, outcome(b.bool(false), start, shares));
            b.enter(on);
        }
        for (int k = 0; k < shares.length; k++) {
            if (accumulators.get(k) instanceof Delay delay)
                values.bind(variables.get(k), delay.lanes(values, shares[k]));
        }
        for (Map.Entry<Value, Value> each : conditions.entrySet())
            test(values, each.getKey(), each.getValue(), start, shares, end);
        Value[] next = new Value[shares.length];
        for (int k = 0; k < next.length; k++) next[k] = accumulators.get(k).advance(values, shares[k]);
        // Every load is made as the values are asked for, so they are all asked for before the first store.
        List<Value[][]> data = new ArrayList<>();
        List<Value[]> masks = new ArrayList<>();
        for (RecordStore store : stores) {
            int bits = store.lowest.access().element().bytes * Byte.SIZE;
            Value[][] fields = new Value[store.fields.size()][];
            for (int f = 0; f < fields.length; f++) {
                fields[f] = values.lanes(store.fields.get(f), bits);
                if (fields[f][0].type.isFloat()) fields[f] = values.parts.convert(Op.BITCAST, Kind.I32, fields[f]);
            }
            data.add(fields);
            masks.add(values.mask(store.when, bits));
        }
        for (int k = 0; k < stores.size(); k++) {
            RecordStore store = stores.get(k);
            values.parts.b.at(store.lowest.position);
            if (store.when.isConstant(1)) values.streams.store(store.lowest, store.stride, data.get(k));
            else values.streams.storeWhere(store.lowest, store.stride, data.get(k)[0], masks.get(k));
        }
        return next;
    }

    /** Gives the arguments with which a loop of trips ends. */
    static Value[] outcome(Value isAbandoned, Value done, Value[] shares) {
        Value[] outcome = new Value[2 + shares.length];
        outcome[0] = isAbandoned;
        outcome[1] = done;
        System.arraycopy(shares, 0, outcome, 2, shares.length);
        return outcome;
    }

    /** Opens a cold block for where a condition holds, and gives the block in which the trip goes on. */
    private static Block leaveIf(Builder b, Value condition, Value start) {
        Block out = b.coldBlock();
        Block on = b.block();
        // Both ways must stay open, so a known condition becomes a test that the builder cannot see through.
        Value known = b.settled(condition);
        b.branch(
                known.isConstant() ? b.op(known.imm != 0 ? Op.NE : Op.EQ, start, -b.valueCount()) : condition, out, on);
        b.enter(out);
        return on;
    }

    private void test(NarrowValues values, Value excuse, Value condition, Value start, Value[] shares, Block end)
            throws Obstacle {
        Parts parts = values.parts;
        Builder b = parts.b;
        Value[] fails = parts.apply(Op.NOT, values.mask(condition, widths.exact(condition)));
        Value isExcused = b.settled(values.scalar(excuse));
        Value anyFails = b.settled(b.emit(Op.ANY, Type.BOOL, parts.combine(Op.OR, fails)));
        if (isExcused.isConstant(1) || anyFails.isConstant(0)) return;
        Diamond tested = new Diamond(b, isExcused);
        if (tested.enterThen()) tested.give();
        if (tested.enterElse()) {
            Block on = leaveIf(b, anyFails, start);
            boolean onlySearches = conditions.size() == 1 && stores.isEmpty() && accumulators.isEmpty();
            Value passed = onlySearches ? firstLane(parts, parts.resize(fails, widths.narrowest)) : b.i64(0);
            b.jump(end, outcome(b.bool(true), b.op(Op.ADD, start, passed), shares));
            b.enter(on);
            tested.give();
        }
        tested.join();
    }

    /** Gives the first iteration in some masks, whose lanes are the narrowest and so are in order. */
    private static Value firstLane(Parts parts, Value[] masks) {
        Builder b = parts.b;
        Value[] ones = parts.ones(masks, masks.length * Byte.SIZE);
        Value first = b.i64(0);
        for (int p = masks.length - 1; p >= 0; p--) {
            Value bytes = b.emit(Op.SIGN_BITS, Type.I64, parts.as(Byte.SIZE, ones[p]));
            Value own = b.op(Op.ADD, b.op(Op.TRAILING_ZEROS, bytes), (long) p * parts.iterations);
            first = p == masks.length - 1 ? own : b.op(Op.SELECT, b.op(Op.NE, bytes, 0), own, first);
        }
        return b.op(Op.USHR, first, masks.length - 1);
    }
}
