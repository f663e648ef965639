package dev.culebra.translate.heap;

import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Row;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Has Java put a row of a nested array into a slot, as the kernel runs. */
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

    Row fetch(Class<?> outerType, Value outer, Value index) {
        if (here.isInRecursion()) {
            throw new Refusal(
                    "a row of a nested array at a computed index, in a recursive method",
                    "Keep the rows in one flat array.");
        }
        Class<?> type = outerType.getComponentType();
        Value slot = fetched.get(List.of(outer, index));
        if (slot == null || !slot.block.dominates(here.b().current())) {
            Value free = freeSlot(type);
            slot = here.b().emit(Op.FETCH, Type.I32, exits.fetch(), null, free, outer, index);
            fetched.put(List.of(outer, index), slot);
        }
        return new Row(type, slot, true);
    }

    /**
     * Each fetch has its own slot. But in {@code previous = row; row = m[i]} that slot is still in use, so a fetch has
     * one more for each row that a block parameter carries, and takes one that none of them is in.
     */
    private Value freeSlot(Class<?> type) {
        Set<Value> carried = new LinkedHashSet<>();
        addCarried(here.state().operands, type, carried);
        for (InlinedCall a = here.frame(); a != null; a = a.caller) addCarried(a.outer, type, carried);
        for (int place = 0; place < here.state().heap.size(); place++) {
            for (Object value : here.state().heap.get(here.state().heap.objectAt(place)))
                addCarried(value, type, carried);
        }
        Value free = here.b().i32(frameLayout.slotToFetchInto(type));
        for (int k = 0; k < carried.size(); k++) {
            Value candidate = here.b().i32(frameLayout.slotToFetchInto(type));
            Value isFree = here.b().bool(true);
            for (Value used : carried)
                isFree = here.b().op(Op.AND, isFree, here.b().op(Op.NE, used, candidate));
            free = here.b().op(Op.SELECT, isFree, candidate, free);
        }
        return free;
    }

    private static void addCarried(LocalsAndStack operands, Class<?> type, Set<Value> carried) {
        for (int place = 0; place < operands.top; place++) addCarried(operands.places[place], type, carried);
    }

    private static void addCarried(@Nullable Object value, Class<?> type, Set<Value> carried) {
        if (value instanceof Choice choice) for (Ref option : choice.options) addCarried(option, type, carried);
        // Only a row that was fetched at some time may be null.
        if (value instanceof Row row && row.type == type && row.mayBeNull && row.slot.op != Op.FETCH)
            carried.add(row.slot);
    }
}
