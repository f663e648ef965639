package dev.culebra.vector;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.HashMap;
import java.util.Map;

/**
 * Tests a {@link Footprint}'s hazards by address, just before the loop. The GC may move arrays later, but that changes
 * no answer: an array moves whole, and two arrays never overlap.
 */
final class OverlapTests {
    private final Plan plan;
    private final ClosedForms first;
    private final Builder b;
    private final Map<Value, Value> bases = new HashMap<>();

    OverlapTests(Plan plan, ClosedForms first, Builder b) {
        this.plan = plan;
        this.first = first;
        this.b = b;
    }

    void narrow(Window all, Window fast) {
        for (Footprint.Hazard hazard : plan.footprint.hazards) {
            if (plan.footprint.moveTogether(hazard.access(), hazard.store())) {
                all.require(isClearFor(plan.lanes, hazard));
                fast.require(isClearFor(plan.lanes * plan.strips, hazard));
            } else {
                keepUnwrapped(all, hazard.access());
                keepUnwrapped(all, hazard.store());
            }
        }
        Value last = b.op(Op.ADD, all.length(), -1);
        for (Footprint.Hazard hazard : plan.footprint.hazards) {
            if (plan.footprint.moveTogether(hazard.access(), hazard.store())) continue;
            Value[] x = extent(hazard.access(), last);
            Value[] y = extent(hazard.store(), last);
            all.require(b.op(Op.OR, b.op(Op.LE, x[1], y[0]), b.op(Op.LE, y[1], x[0])));
        }
    }

    /** Whether, in a trip of so many iterations, the access never touches what the store has written before it. */
    private Value isClearFor(int iterations, Footprint.Hazard hazard) {
        Value access = hazard.access();
        Value store = hazard.store();
        // Ints that are both in bounds differ by an int, so this is right even if one wraps on the way there.
        Value indices = b.op(Op.SUB, first.get(access.index()), first.get(store.index()));
        Value distance = b.op(Op.ADD, b.op(Op.SUB, origin(access), origin(store)), bytes(indices, access));
        long nearest = plan.footprint.byteStride(access) * (hazard.followsStore() ? 0 : 1);
        long farthest = plan.footprint.byteStride(access) * (iterations - 1);
        long low = 1 - access.access().element().bytes - Math.max(nearest, farthest);
        long high = store.access().element().bytes - Math.min(nearest, farthest);
        return b.op(Op.NOT, b.op(Op.BELOW, b.op(Op.SUB, distance, low), high - low));
    }

    private void keepUnwrapped(Window window, Value access) {
        Value index = access.index();
        if (plan.bounds.isTractable(index))
            window.keep(first.get(index), plan.shapes.of(index).stride(), null, null);
    }

    /** The first address that an access touches while the loop runs, and the one after the last. */
    private Value[] extent(Value access, Value lastIteration) {
        Value memory = first.get(access.memory());
        Value index = access.index();
        boolean isSlot = memory.type == Type.I32;
        if (!plan.bounds.isTractable(index)) {
            if (!isSlot) return new Value[] {b.i64(Long.MIN_VALUE), b.i64(Long.MAX_VALUE)};
            Value base = base(memory);
            return new Value[] {base, b.op(Op.ADD, base, b.emit(Op.SIZE, Type.I64, memory))};
        }
        Value start = address(access);
        Value travel = b.op(Op.MUL, lastIteration, plan.footprint.byteStride(access));
        boolean ascends = plan.footprint.byteStride(access) >= 0;
        Value low = ascends ? start : b.op(Op.ADD, start, travel);
        Value high = b.op(
                Op.ADD,
                ascends ? b.op(Op.ADD, start, travel) : start,
                access.access().element().bytes);
        return new Value[] {low, high};
    }

    /** Where an access with a closed index points in the first iteration. */
    Value address(Value access) {
        return b.op(Op.ADD, origin(access), bytes(first.get(access.index()), access));
    }

    private Value origin(Value access) {
        return b.op(Op.ADD, base(first.get(access.memory())), access.access().displacement());
    }

    private Value bytes(Value index, Value access) {
        return b.op(
                Op.MUL, b.convert(Op.CONVERT, Kind.I64, index), access.access().scale());
    }

    private Value base(Value memory) {
        if (memory.type == Type.I64) return memory;
        Value base = bases.get(memory);
        if (base == null) {
            base = b.emit(Op.BASE, Type.I64, memory);
            bases.put(memory, base);
        }
        return base;
    }
}
