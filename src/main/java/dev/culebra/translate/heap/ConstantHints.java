package dev.culebra.translate.heap;

import dev.culebra.binding.AccessPath;
import dev.culebra.binding.PathStep;
import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Op;
import dev.culebra.ir.Position;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.AbstractState.Edge;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.LoopNest;
import dev.culebra.translate.state.LoopNest.Origin;
import dev.culebra.translate.state.LoopPlan;
import dev.culebra.translate.state.LoopRetry;
import dev.culebra.translate.state.OpenLoop;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.Rewalk;
import dev.culebra.translate.state.Specialisations;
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
public final class ConstantHints {
    /** Larger expressions are taken to depend on data. */
    private static final int MAX_OPERATIONS = 64;
    /** How many paths through one copy of an interpreter's loop are kept apart for their int constants. */
    private static final int MAX_GROUPS = 16;

    private static final int MIN_UNROLL_LIMIT = 32;

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final FrameLayout frameLayout;
    private final LoopNest loopNest;
    private final Specialisations specialisations;

    public ConstantHints(
            CurrentPoint here,
            Findings findings,
            PathTable paths,
            FrameLayout frameLayout,
            LoopNest loopNest,
            Specialisations specialisations) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.frameLayout = frameLayout;
        this.loopNest = loopNest;
        this.specialisations = specialisations;
    }

    /** Translates a call of {@code Jit.constant}, and gives its result. */
    public Object apply(Object argument) {
        findings.learn(Findings.USES_HINTS);
        if (argument instanceof Bound bound && bound.sample != AccessPath.UNKNOWN) {
            // Even a hint that is dropped keeps this code from serving other constants, which may fare better.
            Ref constant = paths.pin(bound, true);
            return findings.honoursHints() ? constant : bound;
        }
        if (!findings.honoursHints()) return argument;
        Value value = argument instanceof Choice choice ? choice.selector : null;
        if (argument instanceof Row row) value = row.slot;
        if (argument instanceof Staged staged) value = staged.position;
        if (argument instanceof Value primitive) value = primitive;
        Rewalk rewalk = value == null ? null : planConstant(value);
        if (rewalk != null) throw rewalk;
        Value constant = value == null ? null : asConstant(value);
        if (value != null && constant == null && !isOfDroppedLoop(value)) {
            noteDropped(here.frame().position(), "its argument is not the same throughout a call");
        }
        return constant != null && argument == value ? constant : argument;
    }

    private boolean isOfDroppedLoop(Value value) {
        Origin origin = loopNest.originOf(value);
        return origin != null && origin.loop().plan.isHintDropped;
    }

    public void noteDropped(Position where, String reason) {
        findings.note(where + ": Jit.constant is ignored, since " + reason);
    }

    /** Gives what must be walked again for the value to be a constant. Gives null if nothing must, or nothing would help. */
    public @Nullable Rewalk planConstant(Value value) {
        List<Value> leaves = leavesOf(value);
        if (leaves == null) return null;
        for (Value leaf : leaves) {
            Origin origin = loopNest.originOf(leaf);
            boolean canBeKey = origin != null
                    && !origin.loop().plan.isHintDropped
                    && !origin.loop().plan.keys.contains(origin.location());
            if (!canBeKey && !specialisations.canSpecialise(leaf) && !isSampled(leaf)) return null;
        }
        for (Value leaf : leaves) {
            if (specialisations.canSpecialise(leaf)) return specialisations.restartWithConstant(leaf);
            Origin origin = loopNest.originOf(leaf);
            if (origin == null) continue;
            origin.loop().plan.keys.add(origin.location());
            return new LoopRetry(origin.loop());
        }
        return null;
    }

    /** Gives the value as a constant, by assuming that its inputs keep their samples. Gives null if it has other leaves. */
    public @Nullable Value asConstant(Value value) {
        List<Value> leaves = leavesOf(value);
        if (leaves == null) return null;
        for (Value leaf : leaves) if (!isSampled(leaf)) return null;
        return pin(value, true, new HashMap<>());
    }

    /** Gives the values that an expression is computed from, or null if it has too many operations. */
    private @Nullable List<Value> leavesOf(Value value) {
        List<Value> seen = new ArrayList<>(List.of(value));
        List<Value> leaves = new ArrayList<>();
        for (int next = 0; next < seen.size(); next++) {
            if (next == MAX_OPERATIONS) return null;
            here.spend(1);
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
        if (leaf.op == Op.LENGTH) return frameLayout.pathInSlot(leaf.args[0]) != null;
        return leaf.op == Op.INPUT && leaf.imm < frameLayout.inputs.size();
    }

    private boolean isSampled(Value leaf) {
        return isFixed(leaf) && paths.hasSample(pathOfLeaf(leaf));
    }

    private AccessPath pathOfLeaf(Value leaf) {
        if (leaf.op == Op.INPUT) return frameLayout.inputs.get((int) leaf.imm);
        return paths.step(PathStep.SIZE, Objects.requireNonNull(frameLayout.pathInSlot(leaf.args[0])));
    }

    /**
     * Gives an expression as a constant, by assuming its inputs. Gives null only for a division by zero, at which an
     * earlier check leaves.
     */
    private @Nullable Value pin(Value value, boolean isHint, Map<Value, Value> done) {
        if (value.isConstant() || done.containsKey(value)) return done.getOrDefault(value, value);
        if (!value.op.isLanewise()) return here.b().constant(value.type, paths.pin(pathOfLeaf(value), isHint));
        Value[] operands = new Value[value.args.length];
        for (int k = 0; k < operands.length; k++) {
            Value operand = pin(value.args[k], isHint, done);
            if (operand == null) return null;
            operands[k] = operand;
        }
        boolean divides = (value.op == Op.DIV || value.op == Op.REM) && value.type.isInteger();
        if (divides && operands[1].isConstant(0)) return null;
        done.put(value, here.b().emit(value.op, value.type, operands));
        return done.get(value);
    }

    /** While a loop is unrolled over objects, their number is assumed. */
    public Value settledBySizes(Value condition) {
        List<Value> leaves = loopNest.isUnrollingObjects() ? leavesOf(condition) : null;
        if (leaves == null) return condition;
        for (Value leaf : leaves) {
            if (leaf.op != Op.INPUT || !isSampled(leaf) || !paths.isSize(pathOfLeaf(leaf))) return condition;
            if (Primitives.bitsOf(paths.sampleOf(pathOfLeaf(leaf))) > Limits.OBJECTS) return condition;
        }
        return Objects.requireNonNullElse(pin(condition, false, new HashMap<>()), condition);
    }

    /** Gives a path by which Java can compute this int before the call, if there is one. */
    public @Nullable AccessPath pathOf(Value value) {
        List<Value> leaves = leavesOf(value);
        if (leaves == null) return null;
        for (Value leaf : leaves) if (!isFixed(leaf)) return null;
        return pathOf(value, new HashMap<>());
    }

    private @Nullable AccessPath pathOf(Value value, Map<Value, AccessPath> done) {
        if (value.type != Type.I32 || done.containsKey(value)) return done.get(value);
        if (value.isConstant()) return paths.constant((int) value.imm);
        if (!value.op.isLanewise()) return pathOfLeaf(value).type == int.class ? pathOfLeaf(value) : null;
        PathStep operation = PathStep.of(value.op);
        if (operation == null) return null;
        AccessPath left = pathOf(value.args[0], done);
        AccessPath right = left == null ? null : pathOf(value.args[1], done);
        if (left == null || right == null) return null;
        done.put(value, paths.step(operation, left, right));
        return done.get(value);
    }

    /**
     * If unrolling loops would make the index a constant, plans that and gives the retry of the outermost. An index
     * into objects may also start from values that are fixed for the call, since that makes it a path.
     */
    @Nullable
    LoopRetry planUnrolling(Value index, int length, boolean isOverObjects) {
        List<Value> leaves = leavesOf(index);
        List<OpenLoop> loops = new ArrayList<>();
        for (int next = 0; leaves != null && next < leaves.size(); next++) {
            Value leaf = leaves.get(next);
            if (isOverObjects && isFixed(leaf)) continue;
            Origin origin = loopNest.originOf(leaf);
            List<Value> more = origin == null || origin.initial() == null ? null : leavesOf(origin.initial());
            if (origin == null || more == null || !canUnroll(origin.loop())) return null;
            for (Value earlier : more) if (!leaves.contains(earlier)) leaves.add(earlier);
            loops.add(origin.loop());
        }
        if (loops.isEmpty()) return null;
        OpenLoop outermost = loops.get(0);
        for (OpenLoop loop : loops) {
            loop.plan.unrollLimit = Math.max(length + 1, MIN_UNROLL_LIMIT);
            loop.plan.isOverObjects |= isOverObjects;
            if (loop.depth < outermost.depth) outermost = loop;
        }
        return new LoopRetry(outermost);
    }

    private static boolean canUnroll(OpenLoop loop) {
        LoopPlan plan = loop.plan;
        return !plan.cannotUnroll && (plan.keys.isEmpty() || (plan.isHintDropped && plan.counters.isEmpty()));
    }

    /**
     * Gives the edges that may be joined. Joining would lose the constant in {@code pc = taken ? target : pc + 1}, so
     * inside an interpreter's loop edges stay apart if their int constants differ, and after it if their keys do.
     */
    public List<List<Edge>> groupsOf(List<Edge> edges, @Nullable BitSet live) {
        boolean isInside = loopNest.isCopying();
        if (edges.size() == 1 || (!isInside && here.frame().keys.isEmpty())) return List.of(edges);
        List<List<Edge>> groups = groupsOf(edges, live, isInside);
        return isInside && groups.size() > MAX_GROUPS ? groupsOf(edges, live, false) : groups;
    }

    private List<List<Edge>> groupsOf(List<Edge> edges, @Nullable BitSet live, boolean byAllInts) {
        Map<List<Object>, List<Edge>> groups = new LinkedHashMap<>();
        for (Edge edge : edges) {
            List<Object> key = new ArrayList<>();
            for (InlinedCall a = here.frame(); a != null; a = a.caller) {
                BitSet locals = a == here.frame() && live != null ? live : new BitSet();
                for (Object variable : edge.state().at(a.keys, locals)) key.add(constantIn(variable));
            }
            LocalsAndStack operands = edge.state().operands;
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

    /** Tells whether an index may come round again because it changes in an inner loop, rather than in an outermost one. */
    boolean variesInInnerLoop(Value index) {
        List<Value> leaves = leavesOf(index);
        if (leaves == null) return true;
        for (Value leaf : leaves) if (!isFixed(leaf) && loopNest.variesInInnerLoop(leaf)) return true;
        return false;
    }
}
