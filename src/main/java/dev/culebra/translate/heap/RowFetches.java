package dev.culebra.translate.heap;

import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.Ref.Row;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Has Java put a row of a nested array into a slot, or store one, as the kernel runs. */
public final class RowFetches {
    private final Map<List<Value>, Value> fetched = new HashMap<>();

    private final CurrentPoint here;
    private final FrameLayout frameLayout;
    private final ExitBuilder exits;

    public RowFetches(CurrentPoint here, FrameLayout frameLayout, ExitBuilder exits) {
        this.here = here;
        this.frameLayout = frameLayout;
        this.exits = exits;
    }

    /** An earlier fetch of the same row serves again, unless the kernel {@code mayReplace} rows of this type. */
    Row fetch(Class<?> outerType, Value outer, Value index, boolean mayReplace) {
        if (here.isInRecursion()) {
            throw new Refusal(
                    "a row of a nested array at a computed index, in a recursive method",
                    "Keep the rows in one flat array.");
        }
        Class<?> type = outerType.getComponentType();
        Value slot = fetched.get(List.of(outer, index));
        if (slot == null || mayReplace || !slot.block.dominates(here.b().current())) {
            Value free = FreeSlots.pick(here, frameLayout, type);
            slot = here.b().emit(Op.FETCH, Type.I32, exits.fetch(), null, free, outer, index);
            fetched.put(List.of(outer, index), slot);
        }
        return new Row(type, slot, true);
    }

    /** Has Java store a row, which is in a slot that a fetch has filled. */
    void put(Value outer, Value index, Row row) {
        // Its first operand is not a constant, which keeps every fetch of the loops around it in place.
        var _ = here.b().emit(Op.FETCH, Type.I32, exits.put(), null, row.slot, outer, index);
    }
}
