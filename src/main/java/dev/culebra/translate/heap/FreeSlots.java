package dev.culebra.translate.heap;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.FrameLayout;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Grid;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.VirtualHeap;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Picks the slot for a fetch that a loop may repeat. Each fetch has its own. But in {@code previous = row; row = m[i]} that
 * slot is still in use, so a fetch has one more for each array that a block parameter carries, and takes one that none of
 * them is in.
 */
final class FreeSlots {
    private FreeSlots() {}

    static Value pick(CurrentPoint here, FrameLayout frameLayout, Class<?> type) {
        Set<Value> carried = new LinkedHashSet<>();
        addCarried(here.state().operands, type, carried);
        for (InlinedCall call = here.frame(); call != null; call = call.caller) addCarried(call.outer, type, carried);
        VirtualHeap heap = here.state().heap;
        for (int place = 0; place < heap.size(); place++) {
            for (Object value : heap.get(heap.objectAt(place))) addCarried(value, type, carried);
        }
        Builder b = here.b();
        Value free = b.i32(frameLayout.slotToFetchInto(type));
        for (int k = 0; k < carried.size(); k++) {
            Value candidate = b.i32(frameLayout.slotToFetchInto(type));
            Value isFree = b.bool(true);
            for (Value used : carried) isFree = b.op(Op.AND, isFree, b.op(Op.NE, used, candidate));
            free = b.op(Op.SELECT, isFree, candidate, free);
        }
        return free;
    }

    private static void addCarried(LocalsAndStack operands, Class<?> type, Set<Value> carried) {
        for (int place = 0; place < operands.top; place++) addCarried(operands.places[place], type, carried);
    }

    private static void addCarried(@Nullable Object value, Class<?> type, Set<Value> carried) {
        if (value instanceof Choice choice) for (Ref option : choice.options) addCarried(option, type, carried);
        if (value instanceof Grid grid) addCarried(grid.flat, type, carried);
        if (value instanceof Row row && row.type == type && row.slot.op != Op.FETCH) carried.add(row.slot);
    }
}
