package dev.culebra.bytecode;

import dev.culebra.bytecode.Loops.Open;
import dev.culebra.bytecode.Loops.Origin;
import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Choice;
import dev.culebra.bytecode.Ref.Row;
import dev.culebra.bytecode.State.Edge;
import dev.culebra.ir.Op;
import dev.culebra.ir.Position;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes values constant: for {@code Jit.constant}, or because an index must be known. It goes by the <em>leaves</em>
 * of the value's expression. An input is assumed to keep its sample, a loop's parameter has the loop copied or
 * unrolled, and a recursive function's parameter has the function specialised.
 */
final class Hints {
    /** Larger expressions are taken to depend on data. */
    private static final int MAX_OPERATIONS = 64;
    /** How many paths through one copy of an interpreter's loop are kept apart for their int constants. */
    private static final int MAX_GROUPS = 16;

    private static final int MIN_UNROLL_LIMIT = 32;

    private final Walk w;

    Hints(Walk w) {
        this.w = w;
    }

    static boolean isHint(Instruction call) {
        return call.isCall() && call.name.equals("constant") && call.owner.equals("dev/culebra/Jit");
    }

    /** What {@code Jit.constant} gives. */
    Object apply(Object argument) {
        w.lessons.hasUsedHints = true;
        if (argument instanceof Bound bound && bound.sample != Translator.UNKNOWN) {
            // Even a hint that is dropped keeps this code from serving other constants, which may fare better.
            Ref constant = w.paths.pin(bound, true);
            return w.lessons.honoursHints ? constant : bound;
        }
        if (!w.lessons.honoursHints) return argument;
        Value value = argument instanceof Choice choice ? choice.selector : null;
        if (argument instanceof Row row) value = row.slot;
        if (argument instanceof Value primitive) value = primitive;
        Value constant = value == null ? null : require(value);
        if (value != null && constant == null && !isOfDroppedLoop(value)) {
            noteDropped(w.activation.position(), "its argument is not the same throughout a call");
        }
        return constant != null && argument == value ? constant : argument;
    }

    private boolean isOfDroppedLoop(Value value) {
        Origin origin = w.loops.originOf(value);
        return origin != null && origin.loop().plan.isHintDropped;
    }

    void noteDropped(Position where, String reason) {
        w.lessons.notes.add(where + ": Jit.constant is ignored, since " + reason);
    }

    /** The value as a constant; null if it cannot be one. It may have a loop or the kernel walked again first. */
    @Nullable
    Value require(Value value) {
        List<Value> leaves = leavesOf(value);
        if (leaves == null) return null;
        for (Value leaf : leaves) {
            Origin origin = w.loops.originOf(leaf);
            boolean canBeKey = origin != null
                    && !origin.loop().plan.isHintDropped
                    && !origin.loop().plan.keys.contains(origin.location());
            if (!canBeKey && !w.recursion.canSpecialise(leaf) && !isSampled(leaf)) return null;
        }
        for (Value leaf : leaves) {
            if (w.recursion.canSpecialise(leaf)) w.recursion.specialise(leaf);
            Origin origin = w.loops.originOf(leaf);
            if (origin == null) continue;
            origin.loop().plan.keys.add(origin.location());
            throw new Loops.Retry(origin.loop());
        }
        return pin(value, true, new HashMap<>());
    }

    /** Null if there are too many operations. */
    private @Nullable List<Value> leavesOf(Value value) {
        List<Value> seen = new ArrayList<>(List.of(value));
        List<Value> leaves = new ArrayList<>();
        for (int next = 0; next < seen.size(); next++) {
            if (next == MAX_OPERATIONS) return null;
            w.spend(1);
            Value part = seen.get(next);
            if (part.op.isLanewise()) {
                for (Value operand : part.args) if (!operand.isConstant() && !seen.contains(operand)) seen.add(operand);
            } else if (!part.isConstant()) {
                leaves.add(part);
            }
        }
        return leaves;
    }

    private boolean isFixed(Value leaf) {
        if (leaf.op == Op.LENGTH) return w.layout.pathInSlot(leaf.args[0]) != null;
        return leaf.op == Op.INPUT && leaf.imm < w.layout.inputs.size();
    }

    private boolean isSampled(Value leaf) {
        return isFixed(leaf) && w.paths.hasSample(pathOfLeaf(leaf));
    }

    private Path pathOfLeaf(Value leaf) {
        if (leaf.op == Op.INPUT) return w.layout.inputs.get((int) leaf.imm);
        return w.paths.step(Accessor.SIZE, Objects.requireNonNull(w.layout.pathInSlot(leaf.args[0])));
    }

    /** Null only for a division by zero, which a check before here has left by. */
    private @Nullable Value pin(Value value, boolean isHint, Map<Value, Value> done) {
        if (value.isConstant() || done.containsKey(value)) return done.getOrDefault(value, value);
        if (!value.op.isLanewise()) return w.b.constant(value.type, w.paths.pin(pathOfLeaf(value), isHint));
        Value[] operands = new Value[value.args.length];
        for (int k = 0; k < operands.length; k++) {
            Value operand = pin(value.args[k], isHint, done);
            if (operand == null) return null;
            operands[k] = operand;
        }
        boolean divides = (value.op == Op.DIV || value.op == Op.REM) && value.type.isInteger();
        if (divides && operands[1].isConstant(0)) return null;
        done.put(value, w.b.emit(value.op, value.type, operands));
        return done.get(value);
    }

    /** While a loop is unrolled over objects, their number is assumed. */
    Value settledBySizes(Value condition) {
        List<Value> leaves = w.loops.unrollingObjects == 0 ? null : leavesOf(condition);
        if (leaves == null) return condition;
        for (Value leaf : leaves) {
            if (leaf.op != Op.INPUT || !isSampled(leaf) || !w.paths.isSize(pathOfLeaf(leaf))) return condition;
            if (Primitives.bitsOf(w.paths.sampleOf(pathOfLeaf(leaf))) > Limits.OBJECTS) return condition;
        }
        return Objects.requireNonNullElse(pin(condition, false, new HashMap<>()), condition);
    }

    /** A path by which Java can compute this int before the call, if there is one. */
    @Nullable
    Path pathOf(Value value) {
        List<Value> leaves = leavesOf(value);
        if (leaves == null) return null;
        for (Value leaf : leaves) if (!isFixed(leaf)) return null;
        return pathOf(value, new HashMap<>());
    }

    private @Nullable Path pathOf(Value value, Map<Value, Path> done) {
        if (value.type != Type.I32 || done.containsKey(value)) return done.get(value);
        if (value.isConstant()) return w.paths.constant((int) value.imm);
        if (!value.op.isLanewise()) return pathOfLeaf(value).type == int.class ? pathOfLeaf(value) : null;
        Accessor operation = Accessor.of(value.op);
        if (operation == null) return null;
        Path left = pathOf(value.args[0], done);
        Path right = left == null ? null : pathOf(value.args[1], done);
        if (left == null || right == null) return null;
        done.put(value, w.paths.step(operation, left, right));
        return done.get(value);
    }

    /**
     * If unrolling loops would make the index a constant, has the outermost of them walked again that way. An index
     * into objects may also start from values that are fixed for the call, since that makes it a path.
     */
    void unrollFor(Value index, int length, boolean isOverObjects) {
        List<Value> leaves = leavesOf(index);
        List<Open> loops = new ArrayList<>();
        for (int next = 0; leaves != null && next < leaves.size(); next++) {
            Value leaf = leaves.get(next);
            if (isOverObjects && isFixed(leaf)) continue;
            Origin origin = w.loops.originOf(leaf);
            List<Value> more = origin == null || origin.initial() == null ? null : leavesOf(origin.initial());
            if (origin == null || more == null || !canUnroll(origin.loop())) return;
            for (Value earlier : more) if (!leaves.contains(earlier)) leaves.add(earlier);
            loops.add(origin.loop());
        }
        if (loops.isEmpty()) return;
        Open outermost = loops.get(0);
        for (Open loop : loops) {
            loop.plan.unrollLimit = Math.max(length + 1, MIN_UNROLL_LIMIT);
            loop.plan.isOverObjects |= isOverObjects;
            if (loop.depth < outermost.depth) outermost = loop;
        }
        throw new Loops.Retry(outermost);
    }

    private static boolean canUnroll(Open loop) {
        Lessons.Plan plan = loop.plan;
        return !plan.cannotUnroll && (plan.keys.isEmpty() || (plan.isHintDropped && plan.counters.isEmpty()));
    }

    /**
     * The edges that may be joined. Joining would lose the constant in {@code pc = taken ? target : pc + 1}, so inside
     * an interpreter's loop edges stay apart if their int constants differ, and after it if their keys do.
     */
    List<List<Edge>> groupsOf(List<Edge> edges, @Nullable BitSet live) {
        boolean isInside = w.loops.copying > 0;
        if (edges.size() == 1 || (!isInside && w.activation.keys.isEmpty())) return List.of(edges);
        List<List<Edge>> groups = groupsOf(edges, live, isInside);
        return isInside && groups.size() > MAX_GROUPS ? groupsOf(edges, live, false) : groups;
    }

    private List<List<Edge>> groupsOf(List<Edge> edges, @Nullable BitSet live, boolean byAllInts) {
        Map<List<Object>, List<Edge>> groups = new LinkedHashMap<>();
        for (Edge edge : edges) {
            List<Object> key = new ArrayList<>();
            for (Activation a = w.activation; a != null; a = a.caller) {
                BitSet locals = a == w.activation && live != null ? live : new BitSet();
                for (Object variable : edge.state().at(a.keys, locals)) key.add(constantIn(variable));
            }
            Operands operands = edge.state().operands;
            for (int place = 0; byAllInts && place < operands.top; place++) {
                Object variable = operands.places[place];
                boolean isLive = place >= operands.locals || (live != null && live.get(place));
                boolean isInt = variable instanceof Value value && value.type == Type.I32;
                if (isLive && variable != null && (isInt || isHinted(variable))) key.add(constantIn(variable));
            }
            groups.putIfAbsent(key, new ArrayList<>());
            Objects.requireNonNull(groups.get(key)).add(edge);
        }
        return new ArrayList<>(groups.values());
    }

    private static boolean isHinted(Object variable) {
        return variable instanceof Bound bound && bound.isHinted;
    }

    private static Object constantIn(Object variable) {
        if (variable instanceof Value value && value.isConstant()) return value.imm;
        return variable instanceof Bound ? variable : Ref.NULL;
    }
}
