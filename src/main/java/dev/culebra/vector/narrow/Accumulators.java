package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Accumulator} for a variable, by parting what an iteration makes of it into an op and a term. */
final class Accumulators {
    private final Builder b;
    private final Value variable;
    private final Map<Value, Boolean> dependence = new HashMap<>();
    private final Map<Value, Value> terms = new HashMap<>();

    /** This is how terms are folded in. {@link Op#SELECT} says that the variable is set to {@link #mark}. */
    private @Nullable Op op;

    private @Nullable Value mark;

    private Accumulators(Builder b, Value variable) {
        this.b = b;
        this.variable = variable;
    }

    /** Gives the accumulator for a leaf that becomes {@code next}. */
    static Accumulator find(Value variable, Value next, LaneWidths widths, Narrower narrower) throws Obstacle {
        if (!variable.type.isInteger()) throw new Obstacle("it carries what is no integer");
        Accumulators finder = new Accumulators(widths.flow.b, variable);
        boolean isCast = next.op == Op.SIGN_EXTEND_8 || next.op == Op.SIGN_EXTEND_16;
        boolean isMasked = next.op == Op.AND && next.args[1].isConstant() && Long.bitCount(next.args[1].imm + 1) == 1;
        Value cut = isCast || isMasked ? next : null;
        Value step = cut == null ? next : next.args[0];
        Op op = finder.opOf(step);
        boolean ordersTerms = op == Op.MIN || op == Op.MAX || op == Op.SELECT;
        if (cut != null && ordersTerms) throw new Obstacle("it casts an extreme");
        if (op == Op.SELECT) {
            Value mark = Objects.requireNonNull(finder.mark);
            if (!widths.flow.isInvariant(mark)) throw new Obstacle("it keeps the last of some values");
            return new LaneFold(Op.OR, narrower.rewrite(finder.termOf(step, 0)), widths, null, mark);
        }
        long neutral = op == Op.AND ? -1 : 0;
        Long absent = null;
        if (ordersTerms) {
            // An iteration that folds nothing in gives a term that is just beyond all others.
            Interval range = finder.rangeOfTerms(widths.ranges);
            if (ValueRanges.width(range) > Short.SIZE) throw new Obstacle("it keeps an extreme of ints");
            neutral = op == Op.MIN ? range.high() + 1 : range.low() - 1;
            absent = neutral;
        }
        Value term = narrower.rewrite(finder.termOf(step, neutral));
        Accumulator whole = op == Op.ADD ? new LaneSum(term) : new LaneFold(op, term, widths, absent, null);
        return cut == null ? whole : new CastAfterwards(whole, cut);
    }

    private boolean depends(Value value) {
        Boolean known = dependence.get(value);
        if (known != null) return known;
        boolean depends = value == variable;
        for (Value arg : value.args) depends |= depends(arg);
        dependence.put(value, depends);
        return depends;
    }

    /** Checks that one op leads from the variable to a value, on every way, and gives that op. */
    private Op opOf(Value step) throws Obstacle {
        Set<Value> seen = new HashSet<>(List.of(variable));
        List<Value> work = new ArrayList<>(List.of(step));
        while (!work.isEmpty()) {
            Value link = work.removeLast();
            if (!seen.add(link)) continue;
            if (!depends(link)) {
                if (mark != null || link == step) throw new Obstacle("it sets a variable to several values");
                mark = link;
                use(Op.SELECT);
            } else if (link.op == Op.SELECT && !depends(link.args[0])) {
                work.addAll(List.of(link.args[1], link.args[2]));
            } else {
                use(link.op == Op.SUB && depends(link.args[0]) ? Op.ADD : link.op);
                if (link.op == Op.SELECT || depends(link.args[0]) == depends(link.args[1]))
                    throw new Obstacle("it reads what it carries");
                work.add(link.args[depends(link.args[0]) ? 0 : 1]);
            }
        }
        return op == null ? Op.ADD : op;
    }

    private void use(Op next) throws Obstacle {
        boolean isOrderFree = switch (next) {
            case ADD, AND, OR, XOR, MIN, MAX, SELECT -> true;
            default -> false;
        };
        if (!isOrderFree || (op != null && op != next)) throw new Obstacle("the order of its iterations matters");
        op = next;
    }

    /** Gives a range that holds every term. */
    private Interval rangeOfTerms(ValueRanges ranges) {
        Interval range = null;
        for (Map.Entry<Value, Boolean> each : dependence.entrySet()) {
            Value link = each.getKey();
            if (each.getValue() && link.op == op) {
                Interval own = ranges.of(link.args[depends(link.args[0]) ? 1 : 0]);
                range = range == null ? own : range.union(own);
            }
        }
        return Objects.requireNonNull(range);
    }

    /** Gives all that has been folded into the variable on the way to a link. */
    private Value termOf(Value link, long neutral) {
        if (link == variable || link == mark) return b.constant(variable.type, link == mark ? 1 : neutral);
        Value term = terms.get(link);
        if (term != null) return term;
        if (link.op == Op.SELECT) {
            term = b.op(Op.SELECT, link.args[0], termOf(link.args[1], neutral), termOf(link.args[2], neutral));
        } else {
            int chain = depends(link.args[0]) ? 0 : 1;
            Value before = termOf(link.args[chain], neutral);
            boolean isFirst = link.args[chain] == variable && link.op != Op.SUB;
            term = isFirst ? link.args[1 - chain] : b.op(link.op, before, link.args[1 - chain]);
        }
        terms.put(link, term);
        return term;
    }

    /** A variable that is cut to its low bits in each iteration may as well be cut after the last. */
    private record CastAfterwards(Accumulator whole, Value cut) implements Accumulator {
        @Override
        public Value start(Parts parts, Value initial) {
            return whole.start(parts, initial);
        }

        @Override
        public Value advance(NarrowValues values, Value shares) throws Obstacle {
            return whole.advance(values, shares);
        }

        @Override
        public Value finish(NarrowValues values, Value shares, Value initial) {
            Builder b = values.parts.b;
            Value all = whole.finish(values, shares, initial);
            return cut.op == Op.AND ? b.op(Op.AND, all, cut.args[1].imm) : b.op(cut.op, all);
        }
    }
}
