package dev.culebra.vector.recurrence;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.IterationWindow;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.Lookahead;
import dev.culebra.vector.lanes.StripBuilder;
import dev.culebra.vector.lanes.VectorIteration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A variable whose value every iteration may read: a prefix sum, a running maximum, the length of the current run, or the
 * state of a linear generator. A trip first finds each lane's step. In a few rounds it then joins every step with all
 * those before it in the strip, so that each lane gets its value from the one at the strip's start.
 */
final class Scan implements Recurrence {
    private final Chain chain;
    private final StepAlgebra steps;
    private final boolean hasVaryingFactor;
    /** This is true if every iteration takes the same step. */
    private final boolean isGenerator;

    private Scan(Chain chain, ShapeAnalysis shapes) {
        this.chain = chain;
        steps = StepAlgebra.of(chain);
        hasVaryingFactor = chain.scaling(shapes) == Chain.Scaling.VARYING;
        isGenerator = chain.isSameInEachIteration(shapes);
    }

    /**
     * Gives null unless the chain is a step that is exact in any grouping. Not even {@code fastMath} regroups a running
     * sum of floats, since code that reads one often counts on its rounding, as a compensated sum does.
     */
    static @Nullable Scan of(Chain chain, ShapeAnalysis shapes) {
        if (!chain.isStep() || (chain.op == Op.ADD && chain.variable().type.isFloat())) return null;
        // A narrow element drops the high bits of each result, which must not matter to the next.
        boolean needsHighBits =
                chain.scaleOp == Op.ROTATE_LEFT || chain.cut != null || (chain.op != null && Chain.isExtreme(chain.op));
        return chain.carried.isNarrowed() && needsHighBits ? null : new Scan(chain, shapes);
    }

    @Override
    public List<Value> variables() {
        return chain.carried.variables();
    }

    @Override
    public boolean absorbs(Value value) {
        return value == chain.variable() && value.op == Op.LOAD;
    }

    @Override
    public int instructions(int lanes) {
        if (isGenerator) return 2;
        boolean isSlow = steps.kind().isFloat() && steps.comparison() == null;
        int rounds = Integer.numberOfTrailingZeros(lanes) + 1;
        int multiplication = steps.scaleOp() != Op.MUL ? 1 : steps.kind() == Kind.I64 ? 6 : 2;
        int scaling = steps.scaleOp() == null ? 0 : hasVaryingFactor ? 2 * multiplication + 1 : multiplication;
        return rounds * (2 + scaling + (isSlow ? 4 : 0));
    }

    @Override
    public void narrow(IterationWindow window, Map<Value, Value> initial, ClosedForms invariants, Builder b) {
        if (chain.cut == null) return;
        Value first = initial.get(chain.variable());
        steps.requireCut(window, b, first != null ? first : chain.carried.initial(b, List.of(), invariants));
    }

    /** The state is the variable, in every lane of one vector. */
    @Override
    public List<Lanes> start(StripBuilder strips, List<Value> scalars, ClosedForms first) {
        return List.of(Lanes.vector(strips.broadcast(chain.carried.initial(strips.b, scalars, first))));
    }

    @Override
    public List<Lanes> lookAhead(VectorIteration trip, List<Lanes> state, Lookahead ahead, Lanes active) {
        StripBuilder strips = trip.strips;
        Builder b = strips.b;
        StepEmitter emitter = new StepEmitter(chain, strips, ahead);
        Lanes terms = strips.select(active, emitter.terms(), strips.constant(steps.kind(), steps.neutral()));
        Lanes factors = strips.select(active, emitter.factors(), strips.constant(steps.kind(), steps.one()));
        // Steps that are all alike can be joined across strips before the loop, and the trip then only applies them.
        boolean areAlike = terms.isUniform() && factors.isUniform();
        Type type = chain.variable().type;
        Value incoming = steps.operand(b, state.get(0).first());
        Value carry = incoming;
        Prefixes.Steps whole = null;
        Value[] results = new Value[strips.count];
        for (int s = 0; s < results.length; s++) {
            Prefixes own = Prefixes.of(
                    strips, steps, new Prefixes.Steps(strips.spread(factors).parts[s], strips.spread(terms).parts[s]));
            Prefixes.Steps each = areAlike && whole != null ? whole.then(b, steps, own.each()) : own.each();
            whole = areAlike && whole != null ? whole.then(b, steps, own.whole()) : own.whole();
            Value start = areAlike ? incoming : carry;
            results[s] = steps.result(b, steps.apply(b, start, each.factors(), each.terms()), type);
            carry = steps.apply(b, start, whole.factors(), whole.terms());
        }
        Lanes after = Lanes.vectors(results);
        boolean canUndo = steps.scaleOp() == null
                && chain.cut == null
                && (steps.op() == Op.ADD || steps.op() == Op.XOR)
                && steps.kind() == type.kind;
        Lanes before = canUndo
                ? strips.apply(steps.op() == Op.ADD ? Op.SUB : Op.XOR, type.kind, after, terms)
                : strips.shiftIn(after, state.get(0).first());
        boolean isNarrowed = chain.carried.isNarrowed();
        trip.values.bind(
                chain.variable(),
                isNarrowed ? strips.asLoaded(chain.variable().access().element(), before) : before);
        List<Value> nexts = chain.carried.nexts();
        if (!isNarrowed && nexts.size() == 1 && chain.links.contains(nexts.get(0)))
            trip.values.bindAhead(nexts.get(0), after);
        return List.of(Lanes.vector(steps.result(b, carry, type)));
    }

    @Override
    public List<Value> finish(StripBuilder strips, List<Value> scalars, List<Lanes> state, ClosedForms invariants) {
        return variables().isEmpty()
                ? List.of()
                : List.of(strips.lane(state.get(0).first(), 0));
    }
}
