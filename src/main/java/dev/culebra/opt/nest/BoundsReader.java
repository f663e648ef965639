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
 * of its counter, and a {@code min} or {@code max} gives a bound for each operand.
 */
final class BoundsReader {
    private static final int MAX_DEPTH = 3;

    /** This is the loop with no body yet. */
    final For range;

    final Block body;

    private final IndexReader indices;
    private final Invariants invariants;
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
        int sign = (int) counted.stride();
        indices.define(counted.param(), Polynomial.constant(0).plus(Polynomial.symbol(counter), sign));
        defineOthers(counted);

        List<Affine> bounds = new ArrayList<>();
        for (Affine start : operands(counted.param().initial(), sign > 0 ? Op.MAX : Op.MIN, MAX_DEPTH)) {
            bounds.add(Affine.symbol(counter).plus(start, -sign));
        }
        boolean isStrict = (test.op == Op.LT) == staysIfTrue;
        List<Affine> highs = operands(test.args[staysIfTrue ? 1 : 0], Op.MIN, MAX_DEPTH);
        for (Affine low : operands(test.args[staysIfTrue ? 0 : 1], Op.MAX, MAX_DEPTH)) {
            for (Affine high : highs) {
                Affine bound = high.minus(low).plus(isStrict ? -1 : 0);
                if (bound.coefficient(counter) != -1 || !bound.isTame()) throw notCounted();
                bounds.add(bound);
            }
        }
        range = For.plain(counter, bounds, List.of(), header.position());
    }

    private static InductionVariable countedBy(Value test, Block header) throws Obstacle {
        if (test.op != Op.LT && test.op != Op.LE) throw notCounted();
        for (Value param : header.params()) {
            InductionVariable variable = param.type == Type.I32 ? InductionVariable.of(param) : null;
            boolean isUnit = variable != null && variable.hasConstantStep() && Math.abs(variable.stride()) == 1;
            if (variable != null && isUnit && uses(test, param, MAX_DEPTH)) return variable;
        }
        throw notCounted();
    }

    private static boolean uses(Value value, Value param, int depth) {
        if (value == param) return true;
        if (depth > 0 && value.block == param.block)
            for (Value arg : value.args) if (uses(arg, param, depth - 1)) return true;
        return false;
    }

    private void defineOthers(InductionVariable counted) {
        Polynomial now = indices.read(counted.param());
        Polynomial start = indices.read(counted.param().initial());
        if (now == null || start == null) return;
        Polynomial iterations = now.plus(start, -1).times(Polynomial.constant((int) counted.stride()));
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
        for (Affine form : compared) {
            for (Affine lower : range.lowerBounds())
                guard.requireInt(form.substitute(counter, lower.solve(counter)), around);
            if (form.mentions(counter)) guard.requireInt(form.plus(form.coefficient(counter)), around.inside(range));
        }
    }
}
