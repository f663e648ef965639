package dev.culebra.vector.recurrence;

import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.Slice;
import dev.culebra.vector.lanes.ClosedForms;
import dev.culebra.vector.lanes.Lanes;
import dev.culebra.vector.lanes.Lookahead;
import dev.culebra.vector.lanes.StripBuilder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Finds the term and the factor of each iteration's step, by running its {@link Chain} without the variable. */
final class StepEmitter {
    private final Chain chain;
    private final StepAlgebra steps;
    private final StripBuilder strips;
    private final Lookahead ahead;

    StepEmitter(Chain chain, StripBuilder strips, Lookahead ahead) {
        this.chain = chain;
        this.strips = strips;
        this.ahead = ahead;
        steps = StepAlgebra.of(chain);
    }

    /** Adds to a slice all that the terms and factors need, and tells whether that can run ahead. */
    static boolean addInputs(Chain chain, Slice slice) {
        List<Value> inputs = new ArrayList<>(chain.carried.nexts());
        if (inputs.size() > 1 && !chain.isChosenExtreme(chain.variable()) && !slice.addConditions(chain.variable()))
            return false;
        for (Value link : chain.links) {
            if (Chain.isMerge(link) && !chain.isChosenExtreme(link) && !slice.addConditions(link)) return false;
            inputs.addAll(chain.inputs(link));
        }
        for (Value input : inputs) if (!chain.contains(input) && !slice.add(input)) return false;
        return true;
    }

    /** Emits the factor of a chain whose scaling is fixed. */
    static Value fixedFactor(Chain chain, StripBuilder strips, ClosedForms invariants) {
        Lookahead fixed = new Lookahead() {
            @Override
            public Lanes valueOf(Value value) {
                return Lanes.uniform(invariants.get(value));
            }

            @Override
            public Lanes merge(Value merge, List<Lanes> choices) {
                return choices.get(0);
            }
        };
        return new StepEmitter(chain, strips, fixed).factors().first();
    }

    /** The term is what the chain makes of a neutral variable. */
    Lanes terms() {
        Map<Value, Lanes> terms =
                new HashMap<>(Map.of(chain.variable(), strips.constant(steps.kind(), steps.neutral())));
        for (Value link : chain.links) {
            List<Lanes> operands = termsOf(chain.inputs(link), terms);
            if (Chain.isMerge(link)) terms.put(link, merge(link, operands));
            else if (chain.isCut(link)) terms.put(link, operands.get(0));
            else terms.put(link, strips.apply(link.op, link.type.kind, operands.toArray(new Lanes[0])));
        }
        return atLatches(termsOf(chain.results(), terms));
    }

    private List<Lanes> termsOf(List<Value> values, Map<Value, Lanes> terms) {
        List<Lanes> found = new ArrayList<>();
        for (Value value : values) {
            Lanes lanes = terms.get(value);
            if (lanes == null) lanes = ahead.valueOf(value);
            boolean isBits = lanes.kind().isFloat() && steps.kind().isInteger();
            found.add(isBits ? strips.apply(Op.BITCAST, steps.kind(), lanes) : lanes);
        }
        return found;
    }

    /** The factor is what the chain makes of the factor one, when all that it adds is left out. */
    Lanes factors() {
        Lanes one = strips.constant(steps.kind(), steps.one());
        if (steps.scaleOp() == null) return one;
        Map<Value, Lanes> factors = new HashMap<>(Map.of(chain.variable(), one));
        for (Value link : chain.links) {
            List<Lanes> operands = factorsOf(chain.inputs(link), factors);
            factors.put(link, Chain.isMerge(link) ? ahead.merge(link, operands) : factor(link, operands));
        }
        return atLatches(factorsOf(chain.carried.nexts(), factors));
    }

    private Lanes factor(Value link, List<Lanes> operands) {
        int own = chain.contains(link.args[0]) ? 0 : 1;
        Lanes factor = operands.get(own);
        Kind kind = link.type.kind;
        return switch (link.op) {
            case ADD, SUB, NEG, CONVERT -> strips.apply(link.op, kind, operands.toArray(new Lanes[0]));
            case MUL, SHL -> strips.apply(link.op, kind, factor, ahead.valueOf(link.args[1 - own]));
            case ROTATE_LEFT -> strips.apply(Op.ADD, kind, factor, ahead.valueOf(link.args[1]));
            default -> factor;
        };
    }

    private List<Lanes> factorsOf(List<Value> values, Map<Value, Lanes> factors) {
        List<Lanes> found = new ArrayList<>();
        for (Value value : values) {
            found.add(factors.getOrDefault(
                    value, strips.constant(value.type.isFloat() ? steps.kind() : value.type.kind, 0)));
        }
        return found;
    }

    private Lanes atLatches(List<Lanes> choices) {
        return choices.size() == 1 ? choices.get(0) : merge(chain.variable(), choices);
    }

    private Lanes merge(Value merge, List<Lanes> choices) {
        if (!chain.isChosenExtreme(merge)) return ahead.merge(merge, choices);
        Value[] parts = new Value[strips.count];
        for (int s = 0; s < parts.length; s++) {
            parts[s] = steps.fold(
                    strips.b, strips.spread(choices.get(0)).parts[s], strips.spread(choices.get(1)).parts[s]);
        }
        return Lanes.vectors(parts);
    }
}
