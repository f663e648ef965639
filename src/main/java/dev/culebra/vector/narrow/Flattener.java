package dev.culebra.vector.narrow;

import dev.culebra.analysis.Aliases;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.StoreGroup;
import dev.culebra.vector.analysis.ValueMap;
import dev.culebra.vector.narrow.Dataflow.LeafKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns an iteration of the fast loop into {@link Dataflow}. A join's parameters become selects that nest as the
 * branches did, so that {@code if (v > 255) v = 255} folds to a minimum. The tests that can end the loop become
 * conditions that abandon the trip, so what would follow a failing test does not matter.
 */
final class Flattener {
    /** An invariant is taken apart to this depth, so that its range shows and {@code 255 - alpha} is seen for that. */
    private static final int MAX_INVARIANT_DEPTH = 3;

    private static final int MAX_VALUES = 2000;

    /** The later steps recurse over the expressions, on whatever stack the caller has. */
    private static final int MAX_DEPTH = 64;

    /** What the iteration has stored to one place so far, and whether it has. */
    record Stored(Value value, Value when) {}

    final Dataflow flow = new Dataflow();

    /** The loop goes on only where all of these hold. */
    final List<Value> conditions = new ArrayList<>();

    /** These loads follow a test that may end the loop, and may be in bounds only because it has passed. */
    final List<Value> earlyLoads = new ArrayList<>();

    /** This holds what the iteration makes of each variable, by its leaf and in order. */
    final Map<Value, Value> next = new LinkedHashMap<>();

    private final NarrowCandidate loop;
    private final LoopBody body;
    private final Builder b = flow.b;
    private final ValueMap<Value> copies;
    private final List<StoreGroup> places = new ArrayList<>();

    /**
     * These hold, by block index, whether an iteration gets there, what it knows at the end, and what it has stored.
     */
    private final Value[] reached;

    private final Value[] known;
    private final @Nullable Stored[][] stored;
    private final @Nullable Stored[] outcome;

    Flattener(NarrowCandidate loop) throws Obstacle {
        this.loop = loop;
        body = loop.body();
        copies = new ValueMap<>(body);
        for (List<StoreGroup> record : loop.records()) places.addAll(record);
        reached = new Value[body.blocks.size()];
        known = new Value[reached.length];
        stored = new Stored[reached.length][];
        for (Value variable : loop.variables()) copies.put(variable, flow.leaf(LeafKind.VARIABLE, variable, 0));
        for (Block block : body.blocks) {
            enter(block);
            for (Value value : block.body()) if (loop.needed().isNeeded(value)) copy(value);
            if (body.mayLeave(block.terminator())) test(block.terminator());
            if (b.valueCount() > MAX_VALUES) throw new Obstacle("its joins need too many selects");
        }
        outcome = mergeStores(body.header);
        for (Value variable : loop.variables()) {
            Value leaf = copies.get(variable);
            Value made = mergeArguments(variable);
            next.put(leaf, made);
            if (variable.type == Type.I32 && !flow.readsVariable(made, new HashSet<>())) flow.delayed.put(leaf, made);
        }
        if (flow.depth() > MAX_DEPTH) throw new Obstacle("its expressions are too deep");
    }

    /** Gives what the whole iteration stores to a place. */
    Stored storedTo(StoreGroup place) throws Obstacle {
        Stored last = outcome[places.indexOf(place)];
        if (last == null) throw new Obstacle("a store is never reached");
        return last;
    }

    private void enter(Block block) throws Obstacle {
        int own = body.indexOf(block);
        if (block == body.header) {
            reached[own] = known[own] = b.bool(true);
            stored[own] = new Stored[places.size()];
            return;
        }
        Map<Block, Value> arrivals = new HashMap<>();
        for (Block from : block.predecessors()) arrivals.put(from, b.bool(true));
        Value fromAbove = choose(block, arrivals, b.bool(false));
        reached[own] = b.op(Op.AND, reached[body.indexOf(block.dominator())], fromAbove);
        known[own] = b.op(Op.AND, known[body.indexOf(block.dominator())], fromAbove);
        stored[own] = mergeStores(block);
        for (Value param : block.params()) if (loop.needed().isNeeded(param)) copies.put(param, mergeArguments(param));
    }

    private Value mergeArguments(Value param) throws Obstacle {
        Map<Block, Value> arguments = new HashMap<>();
        for (Block from : waysInto(param.block))
            arguments.put(from, get(param.argumentFrom(from), MAX_INVARIANT_DEPTH));
        return choose(param.block, arguments, null);
    }

    private @Nullable Stored[] mergeStores(Block join) throws Obstacle {
        @Nullable Stored[] merged = new Stored[places.size()];
        for (int k = 0; k < merged.length; k++) {
            Map<Block, Value> values = new HashMap<>();
            Map<Block, Value> whens = new HashMap<>();
            for (Block from : waysInto(join)) {
                Stored before = stored[body.indexOf(from)][k];
                whens.put(from, before == null ? b.bool(false) : before.when);
                if (before != null) values.put(from, before.value);
            }
            if (!values.isEmpty()) merged[k] = new Stored(choose(join, values, null), choose(join, whens, null));
        }
        return merged;
    }

    private List<Block> waysInto(Block join) {
        return join == body.header ? body.loop.latches() : join.predecessors();
    }

    /**
     * Gives the value that belongs to the predecessor by which an iteration gets to a join from its dominator. One that
     * gets there by none of them has the value {@code otherwise}; null says that any will do.
     */
    private Value choose(Block join, Map<Block, Value> byPredecessor, @Nullable Value otherwise) throws Obstacle {
        int top = join == body.header ? 0 : body.indexOf(join.dominator());
        int end = join == body.header ? reached.length : body.indexOf(join);
        @Nullable Value[] onwards = new Value[end];
        for (int index = end - 1; index >= top; index--) {
            Block block = body.blocks.get(index);
            if (!body.blocks.get(top).dominates(block)) continue;
            Block[] ways = block.successors();
            for (int k = ways.length - 1; k >= 0; k--) {
                if (!body.loop.contains(ways[k])) continue;
                int next = body.indexOf(ways[k]);
                Value value = ways[k] == join
                        ? byPredecessor.get(block)
                        : next > index && next < end ? onwards[next] : otherwise;
                if (value == null) continue;
                Value rest = onwards[index];
                onwards[index] =
                        rest == null || rest == value ? value : select(takes(block.terminator(), k), value, rest);
            }
        }
        Value chosen = onwards[top];
        if (chosen == null) throw new Obstacle("a block is never reached");
        return chosen;
    }

    /** Gives whether a fork takes a way, which is not its last. */
    private Value takes(Value fork, int way) throws Obstacle {
        Value subject = get(fork.args[0], MAX_INVARIANT_DEPTH);
        return fork.op == Op.BRANCH ? subject : b.op(Op.EQ, subject, fork.numbers()[way]);
    }

    /** Emits a select, and makes one of the two that {@code &&} or {@code ||} gives. */
    private Value select(Value condition, Value yes, Value no) {
        if (yes.op == Op.SELECT && yes.args[2] == no)
            return b.op(Op.SELECT, b.op(Op.AND, condition, yes.args[0]), yes.args[1], no);
        if (no.op == Op.SELECT && no.args[1] == yes)
            return b.op(Op.SELECT, b.op(Op.OR, condition, no.args[0]), yes, no.args[2]);
        return b.op(Op.SELECT, condition, yes, no);
    }

    private void copy(Value value) throws Obstacle {
        if (value.op == Op.CHECK) test(value);
        else if (value.op == Op.STORE)
            stored[body.indexOf(value.block)][placeOf(value)] =
                    new Stored(get(value.data(), MAX_INVARIANT_DEPTH), b.bool(true));
        else if (value.op == Op.LOAD) copies.put(value, afterStores(value, load(value)));
        else if (value.type == Type.VOID) throw new Obstacle("it has an effect", value);
        else if (!loop.shapes().of(value).isClosed()) copies.put(value, laneWise(value, MAX_INVARIANT_DEPTH));
    }

    private Value laneWise(Value value, int depth) throws Obstacle {
        if (!value.op.isLanewise() || !value.isSpeculatable()) throw new Obstacle("it cannot run in every lane", value);
        Value[] args = new Value[value.args.length];
        for (int k = 0; k < args.length; k++) args[k] = get(value.args[k], depth);
        return b.emit(value.op, value.type, args);
    }

    private Value get(Value value, int depth) throws Obstacle {
        if (value.isConstant()) return b.constant(value.type, value.imm);
        Shape shape = loop.shapes().of(value);
        if (!shape.isClosed()) {
            Value copy = copies.find(value);
            if (copy == null) throw new Obstacle("it has a value that lanes cannot compute", value);
            return copy;
        }
        if (!shape.isInvariant()) return flow.leaf(LeafKind.SEQUENCE, value, shape.stride());
        boolean isPlain = value.op.isLanewise() && value.isSpeculatable() && value.type == Type.I32;
        for (Value arg : value.args)
            isPlain &= arg.type == Type.I32 && loop.shapes().of(arg).isInvariant();
        return isPlain && depth > 0 ? laneWise(value, depth - 1) : flow.leaf(LeafKind.INVARIANT, value, 0);
    }

    private void test(Value test) throws Obstacle {
        if (loop.tests().isSettled(test, true)) return;
        int own = body.indexOf(test.block);
        Value passes = test.op == Op.CHECK ? get(test.args[0], MAX_INVARIANT_DEPTH) : staysAt(test);
        conditions.add(b.op(Op.OR, b.op(Op.NOT, reached[own]), passes));
        known[own] = b.op(Op.AND, known[own], passes);
    }

    /** Gives whether a fork takes a way that is inside the loop. */
    private Value staysAt(Value fork) throws Obstacle {
        Block[] ways = fork.block.successors();
        Value stays = b.bool(body.loop.contains(ways[ways.length - 1]));
        for (int k = ways.length - 2; k >= 0; k--) {
            boolean isInside = body.loop.contains(ways[k]);
            if (isInside != body.loop.contains(ways[ways.length - 1]))
                stays = b.op(Op.SELECT, takes(fork, k), b.bool(isInside), stays);
        }
        return stays;
    }

    private Value load(Value load) throws Obstacle {
        Shape index = loop.shapes().of(load.index());
        if (!loop.shapes().of(load.memory()).isInvariant() || load.mask() != null)
            throw new Obstacle("it chooses an array", load);
        if (!index.isClosed()) {
            // A table is read before the loop, so it must not be a filler that only stands on a path that is not taken.
            boolean isReal = load.memory().op.isSource() ? load.memory().op != Op.PARAM : load.memory().op == Op.FETCH;
            if (!isReal) throw new Obstacle("it chooses a table", load);
            Value table = flow.leaf(LeafKind.INVARIANT, load.memory(), 0);
            Value facts = known[body.indexOf(load.block)];
            return b.emit(Op.LOAD, load.type, 0, load.access(), table, get(load.index(), 0), facts);
        }
        if (!loop.tests().isSettled(load, true)) {
            boolean isEarly = !conditions.isEmpty();
            boolean canBeBounded = load.usesSlot() && !load.access().region().mayFault();
            boolean isSafe = body.loop.alwaysRuns(load.block) && loop.tests().isTractable(load.index());
            if (!isSafe || (isEarly && !canBeBounded)) throw new Obstacle("not every lane may load", load);
            if (isEarly) earlyLoads.add(load);
        }
        return flow.leaf(
                index.isInvariant() ? LeafKind.REPEATED : LeafKind.STREAM,
                load,
                index.stride() * load.access().scale());
    }

    /** Applies to a load what the iteration has stored there, since the trip's stores wait until its end. */
    private Value afterStores(Value load, Value loaded) {
        int place = placeOf(load);
        Stored before = place < 0 ? null : stored[body.indexOf(load.block)][place];
        return before == null
                ? loaded
                : b.op(Op.SELECT, before.when, b.asLoaded(load.access().element(), before.value), loaded);
    }

    private int placeOf(Value access) {
        for (int k = 0; k < places.size(); k++) if (Aliases.areSamePlace(places.get(k).store, access)) return k;
        return -1;
    }
}
