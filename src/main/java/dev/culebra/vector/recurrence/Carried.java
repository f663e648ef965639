package dev.culebra.vector.recurrence;

import dev.culebra.analysis.Aliases;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Diamond;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.AccessForms;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.Shape;
import dev.culebra.vector.analysis.ShapeAnalysis;
import dev.culebra.vector.lanes.ClosedForms;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A value that each iteration takes over from the one before: a variable of the loop, or a load such as {@code a[i - 1]}
 * beside a store to {@code a[i]}.
 *
 * @param value a parameter of the loop's header, or the load
 * @param nexts what an iteration hands on, for each way back to the header, or once if they agree
 * @param store the store that hands it on; null for a variable
 */
record Carried(Value value, List<Value> nexts, @Nullable Value store) {
    static Carried variable(Value param, LoopBody body) {
        List<Value> nexts = body.operands(param);
        return new Carried(
                param, Collections.frequency(nexts, nexts.get(0)) == nexts.size() ? nexts.subList(0, 1) : nexts, null);
    }

    /** Gives null unless a load reads what just one of some stores has written, in every iteration before. */
    static @Nullable Carried throughMemory(Value load, List<Value> stores, LoopBody body, ShapeAnalysis shapes) {
        if (!AccessForms.isArrayLoad(load) || load.block.loop() != body.loop) return null;
        Shape index = shapes.of(load.index());
        if (!index.isClosed()
                || index.stride() == 0
                || !shapes.of(load.memory()).isInvariant()) return null;
        Value feeding = null;
        for (Value store : stores) {
            if (store.memory() != load.memory()) continue;
            if (!Aliases.liesAfter(load, store, index.stride() * load.access().scale())) continue;
            if (feeding != null) return null;
            feeding = store;
        }
        if (feeding == null || !body.loop.alwaysRuns(feeding.block)) return null;
        boolean isAlike =
                feeding.access().element().bytes == load.access().element().bytes && feeding.data().type == load.type;
        return isAlike ? new Carried(load, List.of(feeding.data()), feeding) : null;
    }

    /** Tells whether it passes through an element that drops some of its bits. */
    boolean isNarrowed() {
        return value.op == Op.LOAD && value.access().element().bytes < Integer.BYTES;
    }

    /** Lists the parameters of the loop's header that stand for it. */
    List<Value> variables() {
        return store == null ? List.of(value) : List.of();
    }

    /** Emits its value in the iteration that {@code first} describes. {@code scalars} has those of its {@link #variables}. */
    Value initial(Builder b, List<Value> scalars, ClosedForms first) {
        return store == null
                ? scalars.get(0)
                : loadIfPresent(b, value, first.get(value.memory()), first.get(value.index()));
    }

    /** Emits an array load that gives zero where the index is out of bounds. */
    static Value loadIfPresent(Builder b, Value load, Value array, Value index) {
        Diamond inBounds = new Diamond(b, b.op(Op.BELOW, index, b.emit(Op.LENGTH, Type.I32, array)));
        if (inBounds.enterThen()) inBounds.give(b.load(load.access(), array, index));
        if (inBounds.enterElse()) inBounds.give(b.constant(load.type, 0));
        return inBounds.join()[0];
    }
}
