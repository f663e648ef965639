package dev.culebra.translate.heap;

import dev.culebra.classfile.Primitives;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Grid;
import dev.culebra.translate.state.Ref.Local;
import dev.culebra.translate.state.Ref.Row;
import java.util.ArrayList;
import java.util.List;

/** Makes the reference that is one of several, as an index picks. Arrays of one kind need only their slot or address picked. */
public final class RefChooser {
    private final CurrentPoint here;
    private final OutsideValues outside;
    private final ArrayMemory arrayMemory;

    public RefChooser(CurrentPoint here, OutsideValues outside, ArrayMemory arrayMemory) {
        this.here = here;
        this.outside = outside;
        this.arrayMemory = arrayMemory;
    }

    /** Gives option k where the index is k. The index has been checked. */
    Ref choose(Value index, Ref[] options) {
        if (options.length <= 1) return options.length == 0 ? Ref.NULL : options[0];
        Value[] places = new Value[options.length];
        if (areBoundArrays(options)) {
            for (int k = 0; k < places.length; k++) places[k] = outside.slotOf((Bound) options[k]);
            return new Row(Ref.classOf(options[0]), arrayMemory.select(index, places), false);
        }
        if (areFresh(options)) {
            for (int k = 0; k < places.length; k++) places[k] = ((Row) options[k]).slot;
            return new Row(Ref.classOf(options[0]), arrayMemory.select(index, places), false, true);
        }
        if (options[0] instanceof Grid first && areRowsOf(first, options)) {
            for (int k = 0; k < places.length; k++) places[k] = ((Grid) options[k]).position;
            return new Grid(
                    first.type, first.flat, first.lengths, first.depth, arrayMemory.select(index, places), first.site);
        }
        if (options[0] instanceof Local first && areLike(first, options)) {
            int age = first.age;
            for (int k = 0; k < places.length; k++) {
                places[k] = ((Local) options[k]).address;
                age = Math.max(age, ((Local) options[k]).age);
            }
            return new Local(first.type, arrayMemory.select(index, places), first.length, age);
        }
        List<Ref> flat = new ArrayList<>(List.of(options));
        Value selector = index;
        for (int k = 0; k < options.length; k++) {
            if (!(options[k] instanceof Choice inner)) continue;
            Value renumbered = here.b().op(Op.ADD, inner.selector, flat.size());
            selector = here.b().op(Op.SELECT, here.b().op(Op.EQ, index, k), renumbered, selector);
            flat.set(k, inner.options[0]);
            flat.addAll(List.of(inner.options));
        }
        return new Choice(selector, flat.toArray(new Ref[0]));
    }

    private static boolean areRowsOf(Grid first, Ref[] options) {
        for (Ref option : options)
            if (!(option instanceof Grid grid && grid.flat == first.flat && grid.depth == first.depth)) return false;
        return true;
    }

    private static boolean areLike(Local first, Ref[] options) {
        for (Ref option : options) {
            if (!(option instanceof Local local) || local.age == Local.TABLE) return false;
            if (local.type != first.type || local.length != first.length) return false;
        }
        return true;
    }

    private static boolean areFresh(Ref[] options) {
        for (Ref option : options) {
            if (!(option instanceof Row row && row.isFresh && row.type == Ref.classOf(options[0]))) return false;
        }
        return true;
    }

    private static boolean areBoundArrays(Ref[] options) {
        for (Ref option : options) {
            if (!(option instanceof Bound bound && bound.sample != null && Primitives.isArrayAtAnyDepth(bound.type)))
                return false;
            if (bound.type != Ref.classOf(options[0]) || bound.type == boolean[].class) return false;
        }
        return true;
    }
}
