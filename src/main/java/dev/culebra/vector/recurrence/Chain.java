package dev.culebra.vector.recurrence;

import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.ShapeAnalysis;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The operations and merges, called <em>links</em>, by which a variable's value goes round the loop. Most chains that
 * people write come to one step of the form
 *
 * <pre>
 * next = (variable scaled by a factor) op term
 * </pre>
 *
 * where the factor and the term do not depend on the variable. A sum has no factor, a polynomial hash has a fixed one,
 * and an iteration that starts the variable afresh has the factor zero. Two such steps make a third, so lanes can take
 * them in any grouping: see {@link StepAlgebra}.
 */
public final class Chain {
    /** How a chain's factor differs between iterations. */
    enum Scaling {
        NONE,
        FIXED,
        VARYING
    }

    final Carried carried;
    /** This lists the links in the order of the loop, without the variable. */
    final List<Value> links = new ArrayList<>();
    /** This lists what uses the variable or a link, and is no link itself. */
    final List<Value> readers = new ArrayList<>();

    /** This op folds the terms in. It is null if the chain only keeps the variable or replaces it. */
    @Nullable
    Op op;

    /** This op applies the factor: a multiplication or a rotation, or null if the factor is always one or zero. */
    @Nullable
    Op scaleOp;

    /** This is true if some way through the iteration replaces the variable by a value that does not depend on it. */
    boolean resets;

    /** If the chain keeps only the low bits of its result, as {@code short sum} does, this link is one that drops the rest. */
    @Nullable
    Value cut;

    /** If the chain keeps the greater or lesser of two floats by a comparison, this says which: {@code LT} or {@code LE}. */
    @Nullable
    Op comparison;

    private final LoopBody body;
    private final Set<Value> members = new HashSet<>();
    private final List<Value> cuts = new ArrayList<>();
    private final Set<Value> scalings = new HashSet<>();
    private final Map<Value, ChosenExtreme> extremes = new HashMap<>();
    private boolean converts;
    private final boolean isStep;

    Chain(Carried carried, LoopBody body, NeededValues needed) {
        this.carried = carried;
        this.body = body;
        Value variable = carried.value();
        Set<Value> dependents = new HashSet<>(List.of(variable));
        List<Value> work = new ArrayList<>(dependents);
        while (!work.isEmpty()) {
            for (Value user : needed.users(work.removeLast())) {
                if (!body.isVariable(user) && dependents.add(user)) work.add(user);
            }
        }
        members.add(variable);
        if (carried.nexts().size() > 1) noteExtreme(variable, dependents);
        work.addAll(carried.nexts());
        while (!work.isEmpty()) {
            Value value = work.removeLast();
            if (!dependents.contains(value) || !members.add(value)) continue;
            work.addAll(noteExtreme(value, dependents) ? inputs(value) : body.operands(value));
        }
        for (Value value : body.values) {
            if (value != variable && members.contains(value)) links.add(value);
            else if (value != variable && needed.isNeeded(value) && readsMember(value)) readers.add(value);
        }
        isStep = classify();
    }

    /** Tells whether a loop only folds terms into one of its variables, in an order that may or may not matter. */
    public static boolean onlyAccumulates(Value variable, LoopBody body, NeededValues needed) {
        Chain chain = new Chain(Carried.variable(variable, body), body, needed);
        return chain.isStep && chain.op != null && chain.readers.isEmpty() && !chain.resets && chain.scaleOp == null;
    }

    private boolean noteExtreme(Value merge, Set<Value> dependents) {
        ChosenExtreme extreme = isMerge(merge) ? ChosenExtreme.of(merge, dependents, body) : null;
        if (extreme != null) extremes.put(merge, extreme);
        return extreme != null;
    }

    /** Tells whether a link, or the variable at the latches, is a merge that does the work of a minimum or a maximum. */
    boolean isChosenExtreme(Value link) {
        return extremes.containsKey(link);
    }

    /** Lists what the ways back to the header bring, as {@link #inputs} does for a link. */
    List<Value> results() {
        return isChosenExtreme(variable()) ? inputs(variable()) : carried.nexts();
    }

    private boolean readsMember(Value value) {
        for (Value operand : body.operands(value)) if (members.contains(operand)) return true;
        return false;
    }

    Value variable() {
        return carried.value();
    }

    /** Tells whether the chain has the form of a step. If not, only its links and readers mean anything. */
    boolean isStep() {
        return isStep;
    }

    /** Tells whether a value is the variable or a link. */
    boolean contains(Value value) {
        return members.contains(value);
    }

    static boolean isMerge(Value value) {
        return value.op == Op.PARAM || value.op == Op.SELECT;
    }

    /** Lists a link's operands, without the condition of a select. */
    List<Value> inputs(Value link) {
        ChosenExtreme extreme = extremes.get(link);
        if (extreme != null) return List.of(extreme.own(), extreme.rival());
        return isMerge(link) ? body.choices(link) : List.of(link.args);
    }

    /** Tells whether nothing in it differs between iterations, as in a random generator. */
    boolean isSameInEachIteration(ShapeAnalysis shapes) {
        for (Value link : links) {
            if (isMerge(link)) return false;
            for (Value arg : link.args) if (!contains(arg) && !shapes.of(arg).isInvariant()) return false;
        }
        return carried.nexts().size() == 1;
    }

    boolean isCut(Value link) {
        return cut != null && cuts.contains(link);
    }

    private boolean classify() {
        for (Value next : carried.nexts()) resets |= !contains(next) && !isChosenExtreme(variable());
        for (ChosenExtreme extreme : extremes.values()) {
            if (!folds(extreme.op()) || (comparison != null && comparison != extreme.comparison())) return false;
            if (variable().type.isFloat()) comparison = extreme.comparison();
        }
        for (Value link : links) if (!isChosenExtreme(link) && !admit(link)) return false;
        boolean onlyMultiplies = true;
        boolean onlyShifts = true;
        for (Value scaling : scalings) {
            onlyMultiplies &= scaling.op == Op.MUL;
            onlyShifts &= scaling.op == Op.SHL || scaling.op == Op.ROTATE_LEFT;
        }
        if (op == null && scaleOp != null) {
            boolean isProduct = onlyMultiplies && !resets && readers.isEmpty();
            op = isProduct ? Op.MUL : scaleOp == Op.MUL ? Op.ADD : Op.XOR;
            if (isProduct) scaleOp = null;
        }
        if (!cuts.isEmpty() && !settleCuts()) return false;
        if (op == null) return !converts && !variable().type.isBool();
        boolean isPlain = scaleOp == null && !resets;
        if (variable().type.isFloat()) return isPlain && (op == Op.ADD || (!converts && isExtreme(op)));
        if (!variable().type.isInteger()) return false;
        if (scaleOp == Op.ROTATE_LEFT) return (op == Op.OR || op == Op.XOR) && !resets && !converts && cut == null;
        return switch (op) {
            case ADD, MUL -> true;
            case OR, XOR -> onlyShifts;
            case AND -> isPlain;
            default -> isPlain && !converts && cut == null;
        };
    }

    static boolean isExtreme(Op op) {
        return op == Op.MIN || op == Op.MAX;
    }

    /** Notes what a link does, and tells whether a step can have it. */
    private boolean admit(Value link) {
        if (link.type.isBool()) return false;
        if (isMerge(link)) {
            for (Value choice : inputs(link)) resets |= !contains(choice);
            return true;
        }
        boolean isLeft = contains(link.args[0]);
        boolean isRight = link.args.length > 1 && contains(link.args[1]);
        return switch (link.op) {
            case ADD, SUB -> folds(Op.ADD) && (!isRight || (!isLeft && link.op == Op.ADD) || scales(link, Op.MUL));
            case FMA -> !isLeft && !isRight && folds(Op.ADD);
            case NEG -> folds(Op.ADD) && scales(link, Op.MUL);
            case NOT -> folds(Op.XOR);
            case MUL -> isLeft != isRight && scales(link, Op.MUL);
            case SHL -> !isRight && scales(link, Op.MUL);
            case ROTATE_LEFT -> !isRight && scales(link, Op.ROTATE_LEFT);
            case AND -> isLowMask(link.args[1]) ? cuts.add(link) : isLeft != isRight && folds(Op.AND);
            case OR, XOR, MIN, MAX -> isLeft != isRight && comparison == null && folds(link.op);
            case SIGN_EXTEND_8, SIGN_EXTEND_16 -> cuts.add(link);
            case CONVERT -> {
                converts = true;
                Kind own = variable().type.kind;
                yield link.type.isFloat() == own.isFloat() && link.type.kind.bits >= own.bits;
            }
            default -> false;
        };
    }

    private boolean folds(Op folding) {
        if (op == null) op = folding;
        return op == folding;
    }

    private boolean scales(Value link, Op scaling) {
        scalings.add(link);
        if (scaleOp == null) scaleOp = scaling;
        return scaleOp == scaling;
    }

    private static boolean isLowMask(Value mask) {
        return mask.isConstant() && mask.imm > 0 && (mask.imm & (mask.imm + 1)) == 0;
    }

    /** Tells whether all cuts are alike and each change ends in one, so that a single cut at the end does as well. */
    private boolean settleCuts() {
        Value first = cuts.get(0);
        for (Value other : cuts) {
            boolean isAlike = other.op == first.op && (other.op != Op.AND || other.args[1] == first.args[1]);
            if (!isAlike || other.type != variable().type) return false;
        }
        cut = first;
        Set<Value> seen = new HashSet<>(List.of(variable()));
        List<Value> work = new ArrayList<>(carried.nexts());
        while (!work.isEmpty()) {
            Value value = work.removeLast();
            if (!seen.add(value) || cuts.contains(value) || value.isConstant(0)) continue;
            if (!contains(value) || !isMerge(value)) return false;
            work.addAll(inputs(value));
        }
        return true;
    }

    Scaling scaling(ShapeAnalysis shapes) {
        if (resets) return Scaling.VARYING;
        if (scaleOp == null) return Scaling.NONE;
        // Two values have the same factor if the same link was the last to scale them.
        Map<Value, Value> lastScaled = new HashMap<>(Map.of(variable(), variable()));
        for (Value link : links) {
            Value last = scalings.contains(link) ? link : agreed(inputs(link), lastScaled);
            if (last == null || link.block.loop() != body.loop) return Scaling.VARYING;
            lastScaled.put(link, last);
            if (last != link || link.op == Op.ADD || link.op == Op.SUB) continue;
            for (Value arg : link.args) if (!contains(arg) && !shapes.of(arg).isInvariant()) return Scaling.VARYING;
        }
        return agreed(carried.nexts(), lastScaled) == null ? Scaling.VARYING : Scaling.FIXED;
    }

    /** Gives the entry that all the members among some values have, or null if they differ. */
    private @Nullable Value agreed(List<Value> values, Map<Value, Value> entries) {
        Value agreed = null;
        for (Value value : values) {
            if (!contains(value)) continue;
            Value entry = entries.get(value);
            if (entry == null || (agreed != null && entry != agreed)) return null;
            agreed = entry;
        }
        return agreed;
    }
}
