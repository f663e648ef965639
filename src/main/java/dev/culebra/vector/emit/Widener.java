package dev.culebra.vector.emit;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.lanes.ActiveLanes;
import dev.culebra.vector.lanes.LaneValues;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.MaskedEffects;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import dev.culebra.vector.plan.LoopFacts;
import dev.culebra.vector.recurrence.Recurrence;
import dev.culebra.vector.recurrence.UpdatePoint;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Emits the vector form of each instruction in a trip. */
final class Widener {
    private final LoopFacts facts;
    private final VectorIteration trip;
    private final StripBuilder strips;
    private final Builder b;
    private final LoadEmitter loads;
    private final LaneArrays privateArrays;
    private final LaneValues values;

    Widener(LoopFacts facts, VectorIteration trip, Map<Value, PageGuard> guards) {
        this.facts = facts;
        this.trip = trip;
        strips = trip.strips;
        b = strips.b;
        loads = new LoadEmitter(facts, trip, guards);
        privateArrays = new LaneArrays(strips);
        values = trip.values;
    }

    /** Gives what the block's jump passes to the parameters that are needed. */
    List<Lanes> arguments(Block from) {
        List<Lanes> arguments = new ArrayList<>();
        for (Value param : from.successors()[0].params()) {
            if (facts.isPassed(param)) arguments.add(values.get(param.argumentFrom(from)));
        }
        return arguments;
    }

    void bindParameters(Block block, List<Lanes> arguments) {
        int next = 0;
        for (Value param : block.params()) {
            if (!facts.isPassed(param)) continue;
            Lanes argument = arguments.get(next++);
            if (!values.isBoundAhead(param)) values.bind(param, argument);
        }
    }

    /** Tells whether a value must be carried out of a loop that defines it. */
    boolean isKeptFrom(Loop loop, Value value) {
        return loop != facts.body.loop
                && facts.needed.isNeeded(value)
                && facts.needed.outlives(value, loop)
                && !facts.shapes.of(value).isClosed();
    }

    /** Emits the block's instructions. Stores, updates and values for after an inner loop go into {@code done}. */
    void widen(Block block, ActiveLanes active, MaskedEffects done) {
        Loop loop = Objects.requireNonNull(block.loop());
        for (Value param : block.params()) keep(loop, param, done);
        List<Value> body = block.body();
        for (int k = 0; k < body.size(); k++) {
            Value value = body.get(k);
            if (!facts.isEmitted(value) || values.isBoundAhead(value)) continue;
            b.at(value.position);
            switch (value.op) {
                case CHECK -> {
                    if (k + 1 == body.size() || !isLeftToLoad(value, body.get(k + 1))) test(value, active);
                }
                case STORE -> store(value, active, done);
                case LOAD -> values.bind(value, load(value, active));
                case CALL -> values.bind(value, LaneCalls.call(strips, value.callee(), operands(value), active));
                default -> values.bind(value, isFusable(value) ? fused(value) : compute(value, active));
            }
            keep(loop, value, done);
        }
        for (Recurrence recurrence : facts.recurrences.all()) {
            UpdatePoint site = recurrence.site();
            if (site == null || site.block != block) continue;
            Lanes when = site.condition == null ? strips.yes : values.get(site.condition);
            List<Lanes> carried = new ArrayList<>();
            for (Value value : recurrence.carriedFromSite()) carried.add(values.get(value));
            done.add(site, site.truth ? when : strips.not(when), carried);
        }
    }

    /** Tells whether a check is only the bounds test of the next load, which makes that itself if its lanes lie apart. */
    private boolean isLeftToLoad(Value check, Value load) {
        Value test = check.args[0];
        if (test.op != Op.BELOW
                || test.args[1].op != Op.LENGTH
                || !facts.shapes.of(test).varies()) return false;
        boolean isOwn = load.op == Op.LOAD && load.index() == test.args[0] && load.memory() == test.args[1].args[0];
        return isOwn
                && facts.isEmitted(load)
                && facts.isNearby(load)
                && !values.isBoundAhead(load)
                && values.get(load.index()).isVector();
    }

    /** Tells whether a reordered sum adds a product that nothing else uses. */
    private boolean isFusable(Value sum) {
        if (sum.op != Op.ADD || !sum.type.isFloat() || !facts.recurrences.reorder(sum)) return false;
        Value product = sum.args[sum.args[0].op == Op.MUL ? 0 : 1];
        return product.op == Op.MUL
                && product.block == sum.block
                && facts.needed.users(product).size() == 1;
    }

    private Lanes fused(Value sum) {
        int place = sum.args[0].op == Op.MUL ? 0 : 1;
        Lanes[] factors = operands(sum.args[place]);
        return strips.apply(Op.FMA, sum.type.kind, factors[0], factors[1], values.get(sum.args[1 - place]));
    }

    Lanes load(Value load, ActiveLanes active) {
        Lanes index = values.get(load.index());
        if (facts.body.privateArrays.holds(load)) return privateArrays.load(load, index, active);
        return loads.load(load, values.get(load.memory()).first(), index, active);
    }

    private void store(Value store, ActiveLanes active, MaskedEffects done) {
        if (facts.body.privateArrays.holds(store)) {
            privateArrays.store(store, values.get(store.index()), values.get(store.data()), active);
            return;
        }
        StoreGroup group = facts.dependences.groupOf(store);
        Recurrence owner = facts.recurrences.ownerOf(store);
        Lanes stored = values.get(owner == null ? store.data() : owner.storedBy(store));
        boolean needsIndex = group.indexing == StoreGroup.Indexing.SCATTERED;
        done.add(group, strips.yes, needsIndex ? List.of(stored, values.get(store.index())) : List.of(stored));
    }

    private void keep(Loop loop, Value value, MaskedEffects done) {
        if (value.type != Type.VOID && isKeptFrom(loop, value)) done.add(value, strips.yes, List.of(values.get(value)));
    }

    private Lanes[] operands(Value value) {
        Lanes[] operands = new Lanes[value.args.length];
        for (int k = 0; k < operands.length; k++) operands[k] = values.get(value.args[k]);
        return operands;
    }

    Lanes compute(Value value, ActiveLanes active) {
        Lanes[] operands = operands(value);
        Kind kind = value.type.kind;
        if (!value.isSpeculatable() && !active.isFull()) {
            // A lane that is switched off may hold a divisor of zero.
            Lanes isZero = strips.compare(Op.EQ, operands[1], strips.constant(kind, 0));
            operands[1] = strips.select(isZero, strips.constant(kind, 1), operands[1]);
        }
        if (value.op == Op.SELECT && facts.shapes.of(value).varies())
            return strips.select(operands[0], operands[1], operands[2]);
        // The load of a reduction in memory stands for each lane's share, although its index is uniform.
        boolean varies = facts.shapes.of(value).varies();
        for (Lanes operand : operands) varies |= operand.isVector();
        if (varies) return strips.apply(value.op, kind, operands);
        Value[] firsts = new Value[operands.length];
        for (int k = 0; k < firsts.length; k++) firsts[k] = operands[k].first();
        return Lanes.strided(b.emit(value.op, value.type, value.imm, value.aux, firsts), facts.laneStride(value));
    }

    /** Abandons the trip if a check, or a branch out of the loop, would leave in an active lane. */
    void test(Value test, ActiveLanes active) {
        if (!(trip.isFast ? facts.isInFastTrip(test) : facts.isEmitted(test))) return;
        Value condition = test.args[0];
        boolean stays = facts.body.staysWhen(test);
        if (stays && active.isFull() && isStridedBoundsCheck(condition, test.block)) {
            Lanes index = values.get(condition.args[0]);
            Value limit = values.get(condition.args[1]).first();
            Value last = b.op(Op.ADD, index.first(), index.stride * (strips.iterations() - 1));
            trip.abandonIf(Lanes.uniform(b.op(Op.NOT, b.op(Op.BELOW, index.first(), limit))));
            trip.abandonIf(Lanes.uniform(b.op(Op.NOT, b.op(Op.BELOW, last, limit))));
            return;
        }
        Lanes leaves = stays ? strips.not(values.get(condition)) : values.get(condition);
        if (!leaves.isUniform() || active.isOccupied()) {
            trip.abandonIf(leaves.isUniform() ? leaves : strips.and(active.mask(), leaves));
            return;
        }
        // Whether any lane is here matters only once the test has failed.
        Diamond passes = Diamond.likely(b, b.op(Op.NOT, leaves.first()));
        if (passes.enterThen()) passes.give();
        if (passes.enterElse()) {
            trip.abandonIf(active.mask());
            passes.give();
        }
        passes.join();
    }

    /** Tells whether a condition bounds a strided index, so that testing the first and last lanes is enough. */
    private boolean isStridedBoundsCheck(Value condition, Block user) {
        if (condition.op != Op.BELOW || condition.block != user || condition.args[1].op != Op.LENGTH) return false;
        Shape index = facts.shapes.operand(condition, 0);
        return !index.varies()
                && Math.abs(index.stride()) <= Short.MAX_VALUE
                && facts.shapes.operand(condition, 1).isUniform();
    }
}
