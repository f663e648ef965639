package dev.culebra.vector.lanes;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.analysis.ValueMap;

/** The closed values of a loop, and those from before it, as they are in one given iteration. */
public final class ClosedForms {
    private final LoopBody body;
    private final Copier outer;
    private final ValueMap<Value> known;

    /** Emits them all here, where they dominate every use; most fold or die. */
    public ClosedForms(LoopBody body, ShapeAnalysis shapes, Copier outer, Builder b, Value iteration) {
        this.body = body;
        this.outer = outer;
        known = new ValueMap<>(body);
        for (InductionVariable induction : shapes.inductions) {
            if (outer.isLive(induction.param())) known.put(induction.param(), induction.after(b, iteration, outer));
        }
        for (Value value : body.values) {
            if (value.type == Type.VOID || value.op == Op.PARAM) continue;
            if (!shapes.of(value).isClosed() || !outer.isLive(value)) continue;
            Value[] args = new Value[value.args.length];
            for (int k = 0; k < args.length; k++) args[k] = get(value.args[k]);
            known.put(value, b.emit(value.op, value.type, value.imm, value.aux, args));
        }
    }

    public Value get(Value value) {
        return body.loop.defines(value) ? known.get(value) : outer.map(value);
    }
}
