package dev.culebra.opt.nest;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Block;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.opt.nest.model.Affine;
import dev.culebra.opt.nest.model.Domain;
import dev.culebra.opt.nest.model.For;
import dev.culebra.opt.nest.model.Symbols;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads a loop's start and test as affine bounds on a counter that rises by 1. A variable that counts down is the negative
 * of its counter, and a {@code min} or {@code max} gives a bound for each operand. For a variable with a larger step, the counter is the
 * iteration's number.
 */
final class BoundsReader {
    private static final int MAX_DEPTH = 3;
    /** A loop with a larger step is likely to walk over blocks, and the nest inside it does better alone. */
    private static final int MAX_STEP = 8;

    /** This is the loop with no body yet. */
    final For range;

    final Block body;

    private final IndexReader indices;
    private final Invariants invariants;
    private final boolean endsOnEquality;
    /** The bounds are right only if these ints do not wrap. */
    private final List<Affine> compared = new ArrayList<>();

    /** Also tells {@code indices} of the loop's induction variables. */
    BoundsReader(Loop loop, IndexReader indices, Invariants invariants, Symbols symbols) throws Obstacle {
        this.indices = indices;
        this.invariants = invariants;
        Block header = loop.header;
        Value test = header.terminator().args[0];
        boolean staysIfTrue = loop.contains(header.successors()[0]);
        body = header.successors()[staysIfTrue ? 0 : 1];
        InductionVariable counted = countedBy(test, header);
        int counter = symbols.newCounter();
        int step = (int) counted.stride();
        Value initial = counted.param().initial();
        boolean isUnit = Math.abs(step) == 1;
        Polynomial origin = isUnit ? Polynomial.constant(0) : indices.require(initial);
        indices.define(counted.param(), origin.plus(Polynomial.symbol(counter), step));
        Polynomial start = indices.read(initial);
        if (start != null) defineOthers(counted, Polynomial.symbol(counter).plus(start, isUnit ? -step : 0));

        List<Affine> bounds = new ArrayList<>();
        for (Affine first : isUnit ? operands(initial, step > 0 ? Op.MAX : Op.MIN, MAX_DEPTH) : List.of(Affine.of(0))) {
            bounds.add(Affine.symbol(counter).plus(first, -Integer.signum(step)));
        }
        endsOnEquality = test.op == (staysIfTrue ? Op.NE : Op.EQ) && isUnit && bounds.size() == 1;
        for (Affine bound : endsOnEquality ? List.of(inequality(test, counter)) : limits(test, staysIfTrue)) {
            Affine slack = bound.substitute(counter, Affine.of(0));
            if (bound.coefficient(counter) != -Math.abs(step)
                    || !bound.isTame()
                    || !(isUnit || symbols.isInvariant(slack))) throw notCounted();
            bounds.add(isUnit ? bound : symbols.quotient(slack, Math.abs(step)).minus(Affine.symbol(counter)));
        }
        range = For.plain(counter, bounds, List.of(), header.position());
    }

    private List<Affine> limits(Value test, boolean staysIfTrue) throws Obstacle {
        if (test.op != Op.LT && test.op != Op.LE) throw notCounted();
        boolean isStrict = (test.op == Op.LT) == staysIfTrue;
        List<Affine> limits = new ArrayList<>();
        List<Affine> highs = operands(test.args[staysIfTrue ? 1 : 0], Op.MIN, MAX_DEPTH);
        for (Affine low : operands(test.args[staysIfTrue ? 0 : 1], Op.MAX, MAX_DEPTH)) {
            for (Affine high : highs) limits.add(high.minus(low).plus(isStrict ? -1 : 0));
        }
        return limits;
    }

    /** Reads {@code i != n} as {@code i < n}, which is right if the counter does not start beyond its limit. */
    private Affine inequality(Value test, int counter) throws Obstacle {
        Affine gap = operands(test.args[1], Op.MIN, 0)
                .getFirst()
                .minus(operands(test.args[0], Op.MAX, 0).getFirst());
        return gap.times(gap.coefficient(counter) > 0 ? -1 : 1).plus(-1);
    }

    private static InductionVariable countedBy(Value test, Block header) throws Obstacle {
        for (Value param : header.params()) {
            InductionVariable variable = param.type == Type.I32 ? InductionVariable.of(param) : null;
            long step = variable != null && variable.hasConstantStep() ? Math.abs(variable.stride()) : 0;
            if (variable != null && step > 0 && step <= MAX_STEP && uses(test, param, MAX_DEPTH)) return variable;
        }
        throw notCounted();
    }

    private static boolean uses(Value value, Value param, int depth) {
        if (value == param) return true;
        if (depth > 0 && value.block == param.block)
            for (Value arg : value.args) if (uses(arg, param, depth - 1)) return true;
        return false;
    }

    private void defineOthers(InductionVariable counted, Polynomial iterations) {
        for (Value param : counted.param().block.params()) {
            InductionVariable variable =
                    param.type == Type.I32 && param != counted.param() ? InductionVariable.of(param) : null;
            if (variable == null) continue;
            Value addend = variable.addend();
            Polynomial step = addend == null ? Polynomial.constant(0) : indices.read(addend);
            Polynomial initial = indices.read(param.initial());
            if (step == null || initial == null) continue;
            indices.define(
                    param,
                    initial.plus(iterations.times(step.plus(Polynomial.constant((int) variable.stride()), 1)), 1));
        }
    }

    /** Reads a value as the minimum or maximum of some forms. */
    private List<Affine> operands(Value value, Op extreme, int depth) throws Obstacle {
        List<Affine> forms = new ArrayList<>();
        if (value.op == extreme && depth > 0 && !invariants.contains(value)) {
            for (Value arg : value.args) forms.addAll(operands(arg, extreme, depth - 1));
            return List.copyOf(forms);
        }
        Affine form = indices.linear(value);
        if (form == null) throw notCounted();
        compared.add(form);
        return List.of(form);
    }

    private static Obstacle notCounted() {
        return new Obstacle("a loop's bounds are not affine");
    }

    /** Lists the forms that the bounds were read from. */
    List<Affine> compared() {
        return compared;
    }

    /** Has the guard show that nothing wraps in any of the loop's tests, the first and the one after each iteration. */
    void requireExact(Domain around, NestGuard guard) {
        int counter = range.counter();
        if (endsOnEquality) guard.requireConstraint(range.runsAtLeast(0).getFirst(), around);
        for (Affine form : compared) {
            for (Affine lower : range.lowerBounds())
                guard.requireInt(form.substitute(counter, lower.solve(counter)), around);
            if (form.mentions(counter)) guard.requireInt(form.plus(form.coefficient(counter)), around.inside(range));
        }
    }
}
