package dev.culebra.vector.fission;

import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.ControlDependence;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.NeededValues;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.recurrence.Chain;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/**
 * The part of a loop that computes its running state, such as a random generator's or a filter's, and that decides when
 * it ends. If the rest only consumes that state, the state can be computed first and the rest vectorised.
 */
final class SerialState {
    private SerialState() {}

    /** Finds the values that compute the state; empty if the loop has none. */
    static Set<Value> of(LoopBody body, ShapeAnalysis shapes, NeededValues needed, ControlDependence control) {
        Set<Value> sources = new HashSet<>();
        for (Value variable : body.header.params()) {
            boolean isState = needed.isNeeded(variable) && !shapes.of(variable).isClosed();
            if (isState && !needed.users(variable).isEmpty() && !Chain.onlyAccumulates(variable, body, needed)) {
                sources.add(variable);
            }
        }
        if (sources.isEmpty()) return sources;
        for (Value value : body.values) if (value.op.isTerminator() && body.mayLeave(value)) sources.add(value);
        for (int known = 0; known < sources.size(); ) {
            known = sources.size();
            for (Value value : body.values.reversed()) {
                boolean isFork = value.op.isTerminator() && body.forks(value.block);
                if (isFork && !Collections.disjoint(sources, control.governedBy(value.block))) sources.add(value);
                if (!sources.contains(value)) continue;
                for (Value operand : body.operands(value))
                    if (!shapes.of(operand).isClosed()) sources.add(operand);
            }
        }
        for (Value value : body.values) {
            if (value.op != Op.CHECK || !isKnownAhead(value.args[0], sources, shapes)) continue;
            sources.add(value);
            if (!shapes.of(value.args[0]).isClosed()) sources.add(value.args[0]);
        }
        return sources;
    }

    private static boolean isKnownAhead(Value condition, Set<Value> sources, ShapeAnalysis shapes) {
        if (shapes.of(condition).isClosed() || sources.contains(condition)) return true;
        for (Value operand : condition.args)
            if (!shapes.of(operand).isClosed() && !sources.contains(operand)) return false;
        return condition.op.isComparison();
    }
}
