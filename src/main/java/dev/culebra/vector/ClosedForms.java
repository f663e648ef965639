package dev.culebra.vector;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;

/** The closed values of a loop, and those from before it, as they are in one given iteration. */
final class ClosedForms {
    private final Body body;
    private final Copier outer;
    private final ValueMap<Value> known;

    /** Emits them all here, where they dominate every use; most fold or die. */
    ClosedForms(Body body, Shapes shapes, Copier outer, Builder b, Value iteration) {
        this.body = body;
        this.outer = outer;
        known = new ValueMap<>(body);
        for (Induction induction : shapes.inductions) {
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

    Value get(Value value) {
        return body.loop.defines(value) ? known.get(value) : outer.map(value);
    }
}
