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
import dev.culebra.vector.narrow.Dataflow.LeafKind;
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
     * The loop goes on where, for each entry, the uniform key or the value holds. So the bounds check of a table that is
     * long enough for every index is one scalar test.
     */
    private final Map<Value, Value> conditions = new LinkedHashMap<>();

    private final List<RecordStore> stores = new ArrayList<>();

    NarrowTrip(NarrowCandidate loop, Flattener flat, int narrowest, Map<Value, Interval> assumed) throws Obstacle {
        this.assumed = assumed;
        Dataflow flow = flat.flow;
        widths = new LaneWidths(flow, new ValueRanges(flow, assumed), narrowest);
        Narrower narrower = new Narrower(flow, widths.ranges);
        for (Value condition : flat.conditions) require(flow, narrower.rewrite(condition));
        for (Value variable : loop.variables()) {
            accumulators.add(Accumulators.find(
                    flow.leaf(LeafKind.VARIABLE, variable, 0), flat.next(variable), widths, narrower));
        }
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
     * Emits the trip that starts at an iteration, and gives the accumulators' shares after it. If the loop may end in it, the trip jumps to {@code
     * abandon} instead, with how many of its iterations need not be done again.
     */
    Value[] emit(NarrowValues values, Value iteration, Value[] shares, Block abandon) throws Obstacle {
        for (Map.Entry<Value, Value> each : conditions.entrySet())
            test(values, each.getKey(), each.getValue(), iteration, abandon);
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

    private void test(NarrowValues values, Value excuse, Value condition, Value iteration, Block abandon)
            throws Obstacle {
        Parts parts = values.parts;
        Builder b = parts.b;
        Value[] fails = parts.apply(Op.NOT, values.mask(condition, widths.exact(condition)));
        Value isExcused = b.settled(values.scalar(excuse));
        Value anyFails = b.settled(b.emit(Op.ANY, Type.BOOL, parts.combine(Op.OR, fails)));
        if (isExcused.isConstant(1) || anyFails.isConstant(0)) return;
        // The rest of the trip needs a block even if this test must fail, so the builder must not see that.
        if (anyFails.isConstant()) anyFails = b.op(Op.NE, iteration, -1 - b.valueCount());
        Diamond tested = new Diamond(b, isExcused);
        if (tested.enterThen()) tested.give();
        if (tested.enterElse()) {
            Block out = b.coldBlock();
            Block on = b.block();
            b.branch(anyFails, out, on);
            b.enter(out);
            boolean onlySearches = conditions.size() == 1 && stores.isEmpty() && accumulators.isEmpty();
            b.jump(abandon, onlySearches ? firstLane(parts, parts.resize(fails, widths.narrowest)) : b.i64(0));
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
