package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Choice;
import dev.culebra.bytecode.Ref.Local;
import dev.culebra.bytecode.Ref.Row;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Elements of arrays and lists from outside that are objects. At an index that is fixed for the call, an element is a
 * path. Otherwise a row of primitives is one of {@link Matrices}, or is fetched from Java as the kernel runs, while other objects must be few enough
 * to unroll their loop or to choose among.
 */
final class Rows {
    /** A small matrix or a few channels are bound whole, since a fetch costs as much as a hundred instructions. */
    private static final int MAX_BOUND_ROWS = 4;

    private record Fetch(Class<?> type, Value instruction) {}

    private final Walk w;
    private final List<Fetch> fetches = new ArrayList<>();
    private final Map<List<Value>, Value> fetched = new HashMap<>();

    Rows(Walk w) {
        this.w = w;
    }

    Ref elementOf(Ref outer, Value index) {
        if (outer instanceof Row row) return fetch(row.type, row.slot, index);
        Bound bound = (Bound) outer;
        Ref fixed = fixedElement(bound, index);
        if (fixed != null) return fixed;
        boolean holdsRows = ArrayAccess.hasSlot(bound.type);
        int size = bound.sample == Translator.UNKNOWN
                ? Integer.MAX_VALUE
                : Accessor.size(Objects.requireNonNull(bound.sample));
        boolean isLong = size > Limits.CHOICES && !bound.isHinted && w.loops.isInside();
        Bound listed = isLong && bound.sample instanceof List<?> list ? rowsOf(bound, list) : null;
        if (listed != null) return fetch(listed.type, w.slotOf(listed), index);
        boolean isFew = size <= (!holdsRows ? Limits.OBJECTS : bound.isHinted ? Limits.CHOICES : MAX_BOUND_ROWS);
        if (isFew && bound.isHinted && w.recursion.canSpecialise(index)) w.recursion.specialise(index);
        if (isFew) w.hints.unrollFor(index, size, true);
        Ref copy = holdsRows ? w.matrices.rowOf(bound, index) : null;
        if (copy != null) return copy;
        if (holdsRows && !isFew) return fetch(bound.type, w.slotOf(bound), index);
        if (size > Limits.CHOICES) {
            throw new Refusal(
                    "a different object for each element of a " + Classes.nameOf(bound.type),
                    "Keep the objects' fields in primitive arrays.");
        }
        if (!w.arrays.lengthOf(bound).isConstant())
            w.paths.pin(w.paths.step(Accessor.SIZE, w.paths.pathOf(bound)), false);
        Ref[] options = new Ref[size];
        for (int k = 0; k < size; k++) options[k] = Objects.requireNonNull(fixedElement(bound, w.b.i32(k)));
        return choose(index, options);
    }

    /** A list's elements as a nested array that Java makes before each call; null unless they are rows of one type. */
    private @Nullable Bound rowsOf(Bound list, List<?> sample) {
        Object first = Accessor.element(sample, 0);
        if (first == null || !ArrayAccess.hasSlot(first.getClass())) return null;
        Class<?> type = first.getClass();
        CopyLimit.assume(w.paths, list);
        if (Accessor.rows(type, sample) == null) return null;
        MethodHandle reader = Accessor.ROWS.handle().bindTo(type);
        Path rows = w.paths.step(Accessor.ROWS, Accessor.ROWS.title(), reader, w.paths.pathOf(list));
        return w.paths.bound(rows, type.arrayType());
    }

    private @Nullable Ref fixedElement(Bound outer, Value index) {
        if (index.isConstant() && outer.isConstant() && Library.isImmutable(outer.type)) {
            return w.paths.constant(
                    Accessor.element(Objects.requireNonNull(outer.sample), (int) index.imm), outer.isHinted);
        }
        Path place = w.hints.pathOf(index);
        if (place == null) return null;
        Path path = w.paths.step(Accessor.ELEMENT, w.paths.pathOf(outer), place);
        Bound element = w.objectAt(path, outer.type.isArray() ? outer.type.getComponentType() : Object.class);
        return outer.isHinted && index.isConstant() ? w.paths.pin(element, true) : element;
    }

    /** Option k where the index is k; the index has been checked. */
    Ref choose(Value index, Ref[] options) {
        if (options.length <= 1) return options.length == 0 ? Ref.NULL : options[0];
        Value[] places = new Value[options.length];
        if (areBoundArrays(options)) {
            for (int k = 0; k < places.length; k++) places[k] = w.slotOf((Bound) options[k]);
            return new Row(Ref.classOf(options[0]), w.arrays.select(index, places), false);
        }
        if (areFresh(options)) {
            for (int k = 0; k < places.length; k++) places[k] = ((Row) options[k]).slot;
            return new Row(Ref.classOf(options[0]), w.arrays.select(index, places), false, true);
        }
        if (options[0] instanceof Local first && areLike(first, options)) {
            int age = first.age;
            for (int k = 0; k < places.length; k++) {
                places[k] = ((Local) options[k]).address;
                age = Math.max(age, ((Local) options[k]).age);
            }
            return new Local(first.type, w.arrays.select(index, places), first.length, age);
        }
        List<Ref> flat = new ArrayList<>(List.of(options));
        Value selector = index;
        for (int k = 0; k < options.length; k++) {
            if (!(options[k] instanceof Choice inner)) continue;
            Value renumbered = w.b.op(Op.ADD, inner.selector, flat.size());
            selector = w.b.op(Op.SELECT, w.b.op(Op.EQ, index, k), renumbered, selector);
            flat.set(k, inner.options[0]);
            flat.addAll(List.of(inner.options));
        }
        return new Choice(selector, flat.toArray(new Ref[0]));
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
            if (!(option instanceof Bound bound && bound.sample != null && ArrayAccess.hasSlot(bound.type)))
                return false;
            if (bound.type != Ref.classOf(options[0])) return false;
        }
        return true;
    }

    private Row fetch(Class<?> outerType, Value outer, Value index) {
        if (w.recursion.isInside()) {
            throw Refusal.ofKernel(
                    "a row of a nested array at a computed index, in a recursive method",
                    "Keep the rows in one flat array.");
        }
        Class<?> type = outerType.getComponentType();
        Value slot = fetched.get(List.of(outer, index));
        if (slot == null || !slot.block.dominates(w.b.current())) {
            Value free = freeSlot(type);
            slot = w.b.emit(Op.FETCH, Type.I32, w.exits.fetch(), null, free, outer, index);
            fetched.put(List.of(outer, index), slot);
            fetches.add(new Fetch(type, slot));
        }
        return new Row(type, slot, true);
    }

    /** Adds the nested arrays whose fetched rows of this type are written; false if one of them has no path. */
    boolean addWrittenMatrices(Class<?> type, List<Path> found) {
        for (Fetch fetch : fetches) {
            Value[] operands = fetch.instruction.args;
            if (fetch.type != type || !(w.layout.isWrittenThroughAnySlot(type) || w.layout.isWritten(operands[0])))
                continue;
            Path outer = w.layout.pathInSlot(operands[1]);
            if (outer == null) return false;
            found.add(outer);
        }
        return true;
    }

    /**
     * Each fetch has its own slot. But in {@code previous = row; row = m[i]} that slot is still in use, so a fetch has
     * one more for each row that a block parameter carries, and takes one that none of them is in.
     */
    private Value freeSlot(Class<?> type) {
        Set<Value> carried = new LinkedHashSet<>();
        addCarried(w.state.operands, type, carried);
        for (Activation a = w.activation; a != null; a = a.caller) addCarried(a.outer, type, carried);
        for (int place = 0; place < w.state.heap.size(); place++) {
            for (Object value : w.state.heap.get(w.state.heap.objectAt(place))) addCarried(value, type, carried);
        }
        Value free = w.b.i32(w.layout.slotToFetchInto(type));
        for (int k = 0; k < carried.size(); k++) {
            Value candidate = w.b.i32(w.layout.slotToFetchInto(type));
            Value isFree = w.b.bool(true);
            for (Value used : carried) isFree = w.b.op(Op.AND, isFree, w.b.op(Op.NE, used, candidate));
            free = w.b.op(Op.SELECT, isFree, candidate, free);
        }
        return free;
    }

    private static void addCarried(Operands operands, Class<?> type, Set<Value> carried) {
        for (int place = 0; place < operands.top; place++) addCarried(operands.places[place], type, carried);
    }

    private static void addCarried(@Nullable Object value, Class<?> type, Set<Value> carried) {
        if (value instanceof Choice choice) for (Ref option : choice.options) addCarried(option, type, carried);
        // Only a row that was fetched at some time may be null.
        if (value instanceof Row row && row.type == type && row.mayBeNull && row.slot.op != Op.FETCH)
            carried.add(row.slot);
    }
}
