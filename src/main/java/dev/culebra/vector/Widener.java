package dev.culebra.vector;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Emits the vector form of each instruction in a trip, and remembers what each value became. */
final class Widener {
    private final Plan plan;
    private final Trip trip;
    private final Strips strips;
    private final Builder b;
    private final Loads loads;
    private final Scratch.Copies scratch;
    private final ValueMap<Lanes> widened;
    private final List<Waiting> waiting = new ArrayList<>();

    private record Waiting(Value variable, Value source, Value incoming) {}

    Widener(Plan plan, Trip trip) {
        this.plan = plan;
        this.trip = trip;
        strips = trip.strips;
        b = strips.b;
        loads = new Loads(plan, trip);
        scratch = new Scratch.Copies(strips);
        widened = new ValueMap<>(plan.body);
    }

    Lanes get(Value value) {
        Shape shape = plan.shapes.of(value);
        return shape.isClosed() ? Lanes.strided(trip.first.get(value), shape.stride()) : widened.get(value);
    }

    void bind(Value value, Lanes lanes) {
        widened.put(value, lanes);
        for (int k = 0; k < waiting.size(); k++) {
            if (waiting.get(k).source != value) continue;
            Waiting delayed = waiting.remove(k);
            bindBehind(delayed.variable, value, delayed.incoming);
            k = -1;
        }
    }

    /** Binds a {@link Delay}'s variable as soon as its source is known. */
    void bindBehind(Value variable, Value source, Value incoming) {
        if (plan.shapes.of(source).isClosed() || widened.has(source))
            bind(variable, Delay.shift(strips, get(source), incoming));
        else waiting.add(new Waiting(variable, source, incoming));
    }

    /** What the block's jump passes to the parameters that are needed. */
    List<Lanes> arguments(Block from) {
        List<Lanes> arguments = new ArrayList<>();
        for (Value param : from.successors()[0].params()) {
            if (plan.isPassed(param)) arguments.add(get(param.argumentFrom(from)));
        }
        return arguments;
    }

    void bindParameters(Block block, List<Lanes> arguments) {
        int next = 0;
        for (Value param : block.params()) if (plan.isPassed(param)) bind(param, arguments.get(next++));
    }

    /** Whether a value must be carried out of a loop that defines it. */
    boolean isKeptFrom(Loop loop, Value value) {
        return loop != plan.body.loop
                && plan.demand.isNeeded(value)
                && plan.demand.outlives(value, loop)
                && !plan.shapes.of(value).isClosed();
    }

    /** Emits the block's instructions. Stores, updates and values for after an inner loop go into {@code done}. */
    void widen(Block block, Active active, Outcome done) {
        Loop loop = Objects.requireNonNull(block.loop());
        for (Value param : block.params()) keep(loop, param, done);
        for (Value value : block.body()) {
            if (!plan.isEmitted(value)) continue;
            b.at(value.position);
            switch (value.op) {
                case CHECK -> test(value, active);
                case STORE, SUM_ADD -> store(value, active, done);
                case LOAD -> bind(value, load(value, active));
                case CALL -> bind(value, LaneCalls.call(strips, value.callee(), operands(value), active));
                default -> bind(value, compute(value, active));
            }
            keep(loop, value, done);
        }
        for (Recurrence recurrence : plan.recurrences) {
            Site site = recurrence.site();
            if (site == null || site.block != block) continue;
            Lanes when = site.condition == null ? strips.yes : get(site.condition);
            List<Lanes> carried = new ArrayList<>();
            for (Value value : recurrence.carriedFromSite()) carried.add(get(value));
            done.add(site, site.truth ? when : strips.not(when), carried);
        }
    }

    private Lanes load(Value load, Active active) {
        Lanes index = get(load.index());
        if (plan.body.scratch.holds(load)) return scratch.load(load, index, active);
        return loads.load(load, get(load.memory()).first(), index, active);
    }

    private void store(Value store, Active active, Outcome done) {
        if (plan.body.scratch.holds(store)) {
            scratch.store(store, get(store.index()), get(store.data()), active);
            return;
        }
        Cell cell = plan.footprint.cellOf(store);
        Lanes stored = get(cell.owner instanceof Tally tally ? tally.term() : store.data());
        boolean needsIndex = cell.kind == Cell.Kind.SCATTERED;
        done.add(cell, strips.yes, needsIndex ? List.of(stored, get(store.index())) : List.of(stored));
    }

    private void keep(Loop loop, Value value, Outcome done) {
        if (value.type != Type.VOID && isKeptFrom(loop, value)) done.add(value, strips.yes, List.of(get(value)));
    }

    private Lanes[] operands(Value value) {
        Lanes[] operands = new Lanes[value.args.length];
        for (int k = 0; k < operands.length; k++) operands[k] = get(value.args[k]);
        return operands;
    }

    private Lanes compute(Value value, Active active) {
        Lanes[] operands = operands(value);
        Kind kind = value.type.kind;
        if (!value.isSpeculatable() && !active.isFull()) {
            // A lane that is switched off may hold a divisor of zero.
            Lanes isZero = strips.compare(Op.EQ, operands[1], strips.constant(kind, 0));
            operands[1] = strips.select(isZero, strips.constant(kind, 1), operands[1]);
        }
        if (value.op == Op.SELECT && plan.shapes.of(value).varies())
            return strips.select(operands[0], operands[1], operands[2]);
        if (plan.shapes.of(value).varies()) return strips.apply(value.op, kind, operands);
        Value[] firsts = new Value[operands.length];
        for (int k = 0; k < firsts.length; k++) firsts[k] = operands[k].first();
        return Lanes.strided(
                b.emit(value.op, value.type, value.imm, value.aux, firsts),
                plan.shapes.of(value).stride());
    }

    /** Abandons the trip if a check, or a branch out of the loop, would leave in an active lane. */
    void test(Value test, Active active) {
        if (plan.bounds.isSettled(test, trip.isFast)) return;
        Value condition = test.args[0];
        boolean stays = plan.body.staysWhen(test);
        if (stays && active.isFull() && isStridedBoundsCheck(condition, test.block)) {
            Lanes index = get(condition.args[0]);
            Value limit = get(condition.args[1]).first();
            Value last = b.op(Op.ADD, index.first(), index.stride * (strips.iterations() - 1));
            trip.abandonIf(Lanes.uniform(b.op(Op.NOT, b.op(Op.BELOW, index.first(), limit))));
            trip.abandonIf(Lanes.uniform(b.op(Op.NOT, b.op(Op.BELOW, last, limit))));
            return;
        }
        Lanes leaves = stays ? strips.not(get(condition)) : get(condition);
        trip.abandonIf(leaves.isUniform() && active.isOccupied() ? leaves : strips.and(active.mask(), leaves));
    }

    /** Then the first and last lanes speak for those between them. */
    private boolean isStridedBoundsCheck(Value condition, Block user) {
        if (condition.op != Op.BELOW || condition.block != user || condition.args[1].op != Op.LENGTH) return false;
        Shape index = plan.shapes.operand(condition, 0);
        return !index.varies()
                && Math.abs(index.stride()) <= Short.MAX_VALUE
                && plan.shapes.operand(condition, 1).isUniform();
    }
}
