package dev.culebra.vector.emit;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.IterationWindow;
import dev.culebra.vector.plan.Dependences;
import dev.culebra.vector.plan.LoopFacts;
import dev.culebra.vector.plan.VectorPlan;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tests a {@link Dependences}'s hazards by address, just before the loop. The GC may move arrays later, but that changes
 * no answer: an array moves whole, and two arrays never overlap.
 */
final class OverlapTests {
    private static final long MAX_TRAVEL = 1L << 62;

    /** A range of addresses. Its size is unsigned. */
    private record Extent(Value start, Value size) {}

    private final VectorPlan plan;
    private final LoopFacts facts;
    private final ClosedForms first;
    private final Builder b;
    private final Map<Value, Value> bases = new HashMap<>();

    OverlapTests(VectorPlan plan, ClosedForms first, Builder b) {
        this.plan = plan;
        this.facts = plan.facts;
        this.first = first;
        this.b = b;
    }

    /** {@code initial} has the first value of each of the loop's variables. Without {@code fast}, each trip is one strip. */
    void narrow(IterationWindow all, @Nullable IterationWindow fast, Map<Value, Value> initial) {
        for (Dependences.Race race : facts.dependences.races) {
            keepUnwrapped(all, race.load());
            Value cursor = Objects.requireNonNull(
                    initial.get(race.compression().variables().get(0)));
            Value written = b.convert(Op.CONVERT, Kind.I64, race.compression().indexOf(race.store(), cursor, b, first));
            Value read = b.convert(Op.CONVERT, Kind.I64, first.get(race.load().index()));
            Value differ = b.op(
                    Op.NE,
                    base(first.get(race.load().memory())),
                    base(first.get(race.store().memory())));
            all.require(b.op(Op.OR, differ, b.op(Op.LE, written, b.op(Op.ADD, read, race.slack()))));
        }
        for (Dependences.Hazard hazard : facts.dependences.hazards) {
            if (facts.dependences.moveTogether(hazard.access(), hazard.store())) {
                all.require(orApart(isClearFor(plan.lanes, hazard), hazard));
                if (fast != null) fast.require(orApart(isClearFor(plan.lanes * plan.strips, hazard), hazard));
            } else {
                keepUnwrapped(all, hazard.access());
                keepUnwrapped(all, hazard.store());
            }
        }
        Value last = b.op(Op.ADD, all.length(), -1);
        for (Dependences.Hazard hazard : facts.dependences.hazards) {
            if (facts.dependences.moveTogether(hazard.access(), hazard.store())) continue;
            Extent x = extent(hazard.access(), last);
            Extent y = extent(hazard.store(), last);
            all.require(orApart(areApart(b, x.start, x.size, y.start, y.size), hazard));
        }
    }

    /**
     * A test may also fail for two short arrays that merely lie side by side. That must not decide the order of a
     * floating-point sum, so there the test passes for any two that are apart.
     */
    private Value orApart(Value isClear, Dependences.Hazard hazard) {
        if (facts.recurrences.reorderedSum() == null) return isClear;
        if (!hazard.access().usesSlot() || !hazard.store().usesSlot()) return isClear;
        Extent x = whole(first.get(hazard.access().memory()));
        Extent y = whole(first.get(hazard.store().memory()));
        return b.op(Op.OR, isClear, areApart(b, x.start, x.size, y.start, y.size));
    }

    private Extent whole(Value slot) {
        return new Extent(base(slot), b.op(Op.MAX, b.emit(Op.SIZE, Type.I64, slot), 0));
    }

    /** Emits whether two ranges of bytes share none. It adds no size to an address, since that may overflow. */
    static Value areApart(Builder b, Value start, Value size, Value otherStart, Value otherSize) {
        Value startsInFirst = b.op(Op.BELOW, b.op(Op.SUB, otherStart, start), size);
        Value startsInOther = b.op(Op.BELOW, b.op(Op.SUB, start, otherStart), otherSize);
        return b.op(Op.NOT, b.op(Op.OR, startsInFirst, startsInOther));
    }

    /** Whether, in a trip of so many iterations, the access never touches what the store has written before it. */
    private Value isClearFor(int iterations, Dependences.Hazard hazard) {
        Value access = hazard.access();
        Value store = hazard.store();
        // Ints that are both in bounds differ by an int, so this is right even if one wraps on the way there.
        Value indices = b.op(Op.SUB, first.get(access.index()), first.get(store.index()));
        Value distance = b.op(Op.ADD, b.op(Op.SUB, origin(access), origin(store)), bytes(indices, access));
        long nearest = facts.dependences.byteStride(access) * (hazard.followsStore() ? 0 : 1);
        long farthest = facts.dependences.byteStride(access) * (iterations - 1);
        long low = 1 - access.access().element().bytes - Math.max(nearest, farthest);
        long high = store.access().element().bytes - Math.min(nearest, farthest);
        return b.op(Op.NOT, b.op(Op.BELOW, b.op(Op.SUB, distance, low), high - low));
    }

    private void keepUnwrapped(IterationWindow window, Value access) {
        Value index = access.index();
        if (!facts.tests.isTractable(index)) return;
        window.keep(first.get(index), facts.shapes.of(index).stride(), null, null);
        // The bytes that it travels must fit a long too.
        long step = Math.abs(facts.dependences.byteStride(access));
        if (index.type == Type.I64 && step > 1) window.endAt(b.i64(MAX_TRAVEL / step));
    }

    /** Gives the addresses that an access may touch while the loop runs. */
    private Extent extent(Value access, Value lastIteration) {
        Value memory = first.get(access.memory());
        if (!facts.tests.isTractable(access.index())) {
            return memory.type == Type.I32 ? whole(memory) : new Extent(b.i64(0), b.i64(-1));
        }
        long step = facts.dependences.byteStride(access);
        Value travel = b.op(Op.MUL, lastIteration, Math.abs(step));
        return new Extent(
                step >= 0 ? address(access) : b.op(Op.SUB, address(access), travel),
                b.op(Op.ADD, travel, access.access().element().bytes));
    }

    /** Emits the address of an access with a closed index, in the first iteration. */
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
