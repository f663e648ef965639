package dev.culebra.analysis;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Element;
import dev.culebra.ir.Function;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What integers can be. Each value has an interval, for all its lanes. Each branch and check adds <em>bounds</em>, such
 * as {@code i < n}, that hold wherever it dominates: they narrow intervals, and chain into proofs that need no number.
 *
 * <p>The first walk takes a loop's parameters to be anything. The second uses what the first found on the back edges:
 * in {@code for (i = 0; i < n; i++)} the bound shows that {@code i + 1} does not wrap, so i only grows from 0. Each
 * walk is sound by itself, so nothing iterates to a fixed point.
 */
public final class IntervalAnalysis {
    /**
     * A value is at least {@code gap} below or above {@code other}, as the list that it is in says. That holds after
     * the instruction of {@code block} whose id is {@code since}, and in the blocks that this one dominates.
     */
    private record Inequality(
            Value other,
            int gap,
            Block block,
            int since,
            @Nullable Inequality next) {
        boolean holdsAt(Value user) {
            return block == user.block ? since < user.id : block.dominates(user.block);
        }
    }

    private static final int MAX_BOUNDS_TRIED = 8;
    private static final int MAX_PROOF_STEPS = 32;
    private static final int MAX_CONDITION_DEPTH = 3;
    private static final int MAX_TABLE_SCANNED = 256;
    private static final int START_OF_BLOCK = -1;

    private final @Nullable Interval[] intervals;
    private final @Nullable Inequality[] upper;
    private final @Nullable Inequality[] lower;
    /**
     * This holds, by value id, where a value passed a bounds check or served as an index, and so cannot be negative.
     */
    private final @Nullable Inequality[] asIndex;

    private int stepsLeft;

    public IntervalAnalysis(Function function) {
        intervals = new Interval[function.valueCount()];
        upper = new Inequality[function.valueCount()];
        lower = new Inequality[function.valueCount()];
        asIndex = new Inequality[function.valueCount()];
        for (Block block : function.blocks()) walk(block, true);
        if (function.loops().isEmpty()) return;
        for (Block block : function.blocks()) walk(block, false);
    }

    private void walk(Block block, boolean isFirst) {
        List<Block> predecessors = block.predecessors();
        Value edge = predecessors.isEmpty() ? null : predecessors.get(0).terminator();
        if (isFirst && edge != null && edge.op == Op.BRANCH) {
            learn(edge.args[0], edge.block.successors()[0] == block, block, START_OF_BLOCK, MAX_CONDITION_DEPTH);
        }
        for (Value param : block.params()) {
            if (edge != null && param.type.isInteger() && !(isFirst && block.isLoopHeader()))
                narrow(param, merge(param));
        }
        for (Value value : block.body()) {
            if (value.type.isInteger()) narrow(value, compute(value));
            if (!isFirst) continue;
            if (value.op == Op.CHECK) learn(value.args[0], true, block, value.id, MAX_CONDITION_DEPTH);
            if ((value.op == Op.LOAD || value.op == Op.STORE)
                    && value.index().type == Type.I32
                    && value.mask() == null) {
                Value index = value.index();
                if (asIndex[index.id] == null) asIndex[index.id] = new Inequality(index, 0, block, value.id, null);
            }
        }
    }

    private void narrow(Value value, Interval found) {
        intervals[value.id] = of(value).meet(found.low(), found.high());
    }

    private Interval merge(Value param) {
        Interval merged = null;
        for (Block from : param.block.predecessors()) {
            Interval passed = at(param.argumentFrom(from), from.terminator());
            merged = merged == null ? passed : merged.union(passed);
        }
        Interval all = Objects.requireNonNull(merged);
        int direction = param.block.isLoopHeader() ? directionOf(param) : 0;
        if (direction == 0) return all;
        Value first = param.initial();
        Interval start = at(first, param.block.predecessors().get(0).terminator());
        if (direction > 0) order(first, param, 0, param.block, START_OF_BLOCK);
        else order(param, first, 0, param.block, START_OF_BLOCK);
        return direction > 0 ? all.meet(start.low(), Long.MAX_VALUE) : all.meet(Long.MIN_VALUE, start.high());
    }

    /** Gives 1 if a loop's parameter never falls, -1 if it never rises, and else 0. */
    private int directionOf(Value param) {
        InductionVariable variable = InductionVariable.of(param);
        if (variable == null) return 0;
        Value addend = variable.addend();
        if (addend != null && variable.stride() != 0) return 0;
        Interval steps = addend != null ? of(addend) : new Interval(variable.stride(), variable.stride());
        for (Block latch : Objects.requireNonNull(param.block.loop()).latches()) {
            if (!at(param, latch.terminator()).addsExactly(steps, param.type.kind)) return 0;
        }
        return steps.low() >= 0 ? 1 : steps.high() <= 0 ? -1 : 0;
    }

    private Interval compute(Value value) {
        Value[] args = value.args;
        Kind kind = value.type.kind;
        return switch (value.op) {
            case LENGTH -> new Interval(0, Integer.MAX_VALUE);
            case SIZE -> new Interval(-1, Long.MAX_VALUE);
            case IOTA -> new Interval(0, value.type.lanes - 1);
            case MASK_BITS -> new Interval(0, (1L << args[0].type.lanes) - 1);
            case BROADCAST, EXTRACT -> at(args[0], value);
            case LOAD -> loaded(value);
            case SELECT -> at(args[1], value).union(at(args[2], value));
            default ->
                value.op.isLanewise() && args[0].type.isInteger()
                        ? Interval.apply(value.op, kind, at(args[0], value), at(args[args.length - 1], value))
                        : Interval.all(kind);
        };
    }

    private static Interval loaded(Value load) {
        Access access = load.access();
        Element element = access.element();
        Table table = load.memory().op == Op.TABLE ? load.memory().table() : null;
        if (table == null
                || table.length() > MAX_TABLE_SCANNED
                || !access.sameAs(Access.indexed(table.element, Region.CONSTANT))) {
            return Interval.of(element);
        }
        long low = 0;
        long high = 0;
        for (int k = 0; k < table.length(); k++) {
            low = Math.min(low, element.cut(table.get(k)));
            high = Math.max(high, element.cut(table.get(k)));
        }
        return new Interval(low, high);
    }

    private void learn(Value condition, boolean truth, Block block, int since, int depth) {
        Value[] args = condition.args;
        if (condition.op == Op.NOT || condition.op == (truth ? Op.AND : Op.OR)) {
            if (depth > 0)
                for (Value arg : args) learn(arg, truth != (condition.op == Op.NOT), block, since, depth - 1);
            return;
        }
        if (!condition.op.isComparison() || !args[0].type.isInteger()) return;
        Value x = args[0];
        Value y = args[1];
        switch (condition.op) {
            case LT -> order(truth ? x : y, truth ? y : x, truth ? 1 : 0, block, since);
            case LE -> order(truth ? x : y, truth ? y : x, truth ? 0 : 1, block, since);
            case BELOW -> {
                if (!truth || of(y).low() < 0) return;
                order(x, y, 1, block, since);
                asIndex[x.id] = new Inequality(x, 0, block, since, asIndex[x.id]);
            }
            default -> {
                boolean areEqual = truth == (condition.op == Op.EQ);
                int gap = areEqual ? 0 : 1;
                if (areEqual || of(x).high() <= of(y).low()) order(x, y, gap, block, since);
                if (areEqual || of(y).high() <= of(x).low()) order(y, x, gap, block, since);
            }
        }
    }

    /** Notes that {@code low + gap <= high}. */
    private void order(Value low, Value high, int gap, Block block, int since) {
        if (!low.isConstant()) upper[low.id] = new Inequality(high, gap, block, since, upper[low.id]);
        if (!high.isConstant()) lower[high.id] = new Inequality(low, gap, block, since, lower[high.id]);
    }

    /** Gives what an integer can be wherever it is used. */
    public Interval of(Value value) {
        Interval known = intervals[value.id];
        if (known != null) return known;
        return value.isConstant() ? new Interval(value.imm, value.imm) : Interval.all(value.type.kind);
    }

    /** Gives what an integer can be just before an instruction. */
    public Interval at(Value value, Value user) {
        Interval known = of(value);
        int tried = 0;
        for (Inequality bound = upper[value.id]; bound != null && tried++ < MAX_BOUNDS_TRIED; bound = bound.next) {
            long most = Math.max(of(bound.other).high(), Long.MIN_VALUE + 1) - bound.gap;
            if (most < known.high() && bound.holdsAt(user)) known = known.meet(Long.MIN_VALUE, most);
        }
        tried = 0;
        for (Inequality bound = lower[value.id]; bound != null && tried++ < MAX_BOUNDS_TRIED; bound = bound.next) {
            long least = Math.min(of(bound.other).low(), Long.MAX_VALUE - 1) + bound.gap;
            if (least > known.low() && bound.holdsAt(user)) known = known.meet(least, Long.MAX_VALUE);
        }
        tried = 0;
        for (Inequality bound = asIndex[value.id]; bound != null && tried++ < MAX_BOUNDS_TRIED; bound = bound.next) {
            if (known.low() < 0 && bound.holdsAt(user)) known = known.meet(0, Long.MAX_VALUE);
        }
        return known;
    }

    /** Tells whether a condition is certain to have a given truth just before an instruction. */
    public boolean proves(Value condition, boolean truth, Value user) {
        return proves(condition, truth, user, MAX_CONDITION_DEPTH);
    }

    private boolean proves(Value condition, boolean truth, Value user, int depth) {
        Value[] args = condition.args;
        if (condition.op == Op.NOT) return proves(args[0], !truth, user, depth);
        if ((condition.op == Op.AND || condition.op == Op.OR) && depth > 0) {
            boolean needsBoth = truth == (condition.op == Op.AND);
            return proves(args[0], truth, user, depth - 1) == needsBoth
                    ? proves(args[1], truth, user, depth - 1)
                    : !needsBoth;
        }
        if (!condition.op.isComparison() || !args[0].type.isInteger()) return false;
        Value x = args[0];
        Value y = args[1];
        return switch (condition.op) {
            case LT -> truth ? isOrdered(x, y, 1, user) : isOrdered(y, x, 0, user);
            case LE -> truth ? isOrdered(x, y, 0, user) : isOrdered(y, x, 1, user);
            case BELOW -> truth && at(x, user).low() >= 0 && isOrdered(x, y, 1, user);
            default -> truth == (condition.op == Op.NE) && (isOrdered(x, y, 1, user) || isOrdered(y, x, 1, user));
        };
    }

    /** Tells whether {@code low + gap <= high}, as whole numbers that do not wrap. */
    boolean isOrdered(Value low, Value high, long gap, Value user) {
        stepsLeft = MAX_PROOF_STEPS;
        return search(low, high, gap, user);
    }

    private boolean search(Value low, Value high, long gap, Value user) {
        if (low == high) return gap <= 0;
        if (stepsLeft-- <= 0) return false;
        Interval lows = at(low, user);
        if (lows.addsExactly(new Interval(gap, gap), Kind.I64)
                && lows.high() + gap <= at(high, user).low()) return true;
        if (isExactOffset(high, user) && search(low, high.args[0], gap - high.args[1].imm, user)) return true;
        if (searchOperands(low, high, gap, user)) return true;
        int tried = 0;
        for (Inequality bound = upper[low.id]; bound != null && tried++ < MAX_BOUNDS_TRIED; bound = bound.next) {
            if (bound.holdsAt(user) && search(bound.other, high, gap - bound.gap, user)) return true;
        }
        return false;
    }

    /** Tries the operands that the result of {@code low} cannot exceed. */
    private boolean searchOperands(Value low, Value high, long gap, Value user) {
        if (low.args.length != 2 || !low.op.isLanewise()) return false;
        Value x = low.args[0];
        Value y = low.args[1];
        return switch (low.op) {
            case ADD -> isExactOffset(low, user) && search(x, high, gap + y.imm, user);
            case MIN -> search(x, high, gap, user) || search(y, high, gap, user);
            case SUB ->
                isNatural(x, user)
                        && isNatural(y, user)
                        && search(x, high, gap - Math.min(at(y, user).low(), 1), user);
            case AND ->
                isNatural(y, user) ? search(y, high, gap, user) : isNatural(x, user) && search(x, high, gap, user);
            case REM -> isNatural(y, user) && search(y, high, gap - 1, user);
            case SHR, USHR -> isNatural(x, user) && search(x, high, gap, user);
            default -> false;
        };
    }

    private boolean isNatural(Value value, Value user) {
        return at(value, user).low() >= 0;
    }

    private boolean isExactOffset(Value sum, Value user) {
        return Aliases.offsetOf(sum) != 0 && at(sum.args[0], user).addsExactly(of(sum.args[1]), sum.type.kind);
    }
}
