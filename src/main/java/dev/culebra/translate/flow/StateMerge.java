package dev.culebra.translate.flow;

import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.heap.FieldAccess;
import dev.culebra.translate.state.AbstractState;
import dev.culebra.translate.state.Budget;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Chars;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Grid;
import dev.culebra.translate.state.Ref.Local;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.Ref.Virtual.Identity;
import dev.culebra.translate.state.VirtualHeap;
import dev.culebra.translate.state.VirtualObjects;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The one state that stands for several: at a join, at a loop's header, or on entry to a recursive function.
 *
 * <p>The states are traversed side by side, a <em>column</em> at a time: what one variable holds in each of them. A
 * column of primitives that differ is a <em>hole</em>, which a block parameter fills. Virtual objects of one class
 * become one new object, whose fields are columns in turn. Arrays from outside become a hole for the slot. What is left
 * becomes a {@link Choice}, with a hole for the selector.
 *
 * <pre>
 * state 0       state 1       merged
 * Vec(x, 0)     Vec(y, 0)     Vec(hole, 0)
 * null          Hit(t)        Choice(hole: null, Hit(hole))
 * </pre>
 *
 * A mutable object may become only one merged object, or a write through one name would be missed by the other. If it
 * turns up in two, it is kept as itself and the traversal starts again. Objects that nothing reaches are dropped.
 */
final class StateMerge {
    /**
     * Which primitives are holes even if the states agree.
     *
     * @param isCall all but the constants at {@code locations}, which are then ordinals in the traversal
     */
    record Forcing(Set<Long> locations, BitSet locals, boolean isCall) {}

    /** What a hole receives from each state: null for anything, a value, a bound array's slot or none, or a selection. */
    @SuppressWarnings("ArrayRecordComponent")
    record Hole(
            Type type,
            long location,
            @Nullable Virtual owner,
            int index,
            @Nullable Object[] column) {}

    /** A choice's selector, numbered again. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Selection(Value selector, int[] numbers) {}

    private static final Object HOLE = new Object();
    private static final Object AGREED = new Object();

    final List<Hole> holes = new ArrayList<>();
    /** This is equal for two merges whose holes mean the same. */
    final List<Object> shape = new ArrayList<>();
    /** The age of the youngest local array that is reached. */
    int youngestLocal = Local.TABLE;

    /** For each variable that may hold a local array, this has all that it may hold. */
    final List<Set<Ref>> sharingLocals = new ArrayList<>();

    /** Whether an array in memory is reached that the kernel may have made. */
    boolean reachesOwnArrays;
    /** The virtual objects of the merged state, in the order of the traversal. */
    final List<Virtual> objects = new ArrayList<>();

    private final CurrentPoint here;
    private final OutsideValues outside;
    private final VirtualObjects virtuals;
    private final FieldAccess fieldAccess;
    private final List<AbstractState> states;
    private final @Nullable BitSet live;
    private final int firstObject;
    private final @Nullable Forcing forcing;

    private final Set<Virtual> kept = new HashSet<>();
    private final List<Map<Virtual, Virtual>> claims = new ArrayList<>();
    /** For the members of a group of virtual objects, the place in {@link #objects} of what they became. */
    private final Map<List<@Nullable Ref>, Integer> merged = new HashMap<>();

    private VirtualHeap heap = new VirtualHeap();
    private Value @Nullable [] parameters;
    private int primitivesSeen;

    /**
     * @param live the locals that matter; null for all
     * @param firstObject older objects may be known to callers, so they stay themselves and are never dropped
     */
    StateMerge(
            CurrentPoint here,
            OutsideValues outside,
            VirtualObjects virtuals,
            FieldAccess fieldAccess,
            List<AbstractState> states,
            @Nullable BitSet live,
            int firstObject,
            @Nullable Forcing forcing) {
        this.here = here;
        this.outside = outside;
        this.virtuals = virtuals;
        this.fieldAccess = fieldAccess;
        this.states = states;
        this.live = live;
        this.firstObject = firstObject;
        this.forcing = forcing;
        for (int before = -1; before != kept.size(); ) {
            before = kept.size();
            traverse();
        }
    }

    /** Gives what state k passes to the holes; emitted into the open block, which is that state's. */
    Value[] arguments(int k) {
        Value[] arguments = new Value[holes.size()];
        for (int h = 0; h < arguments.length; h++) arguments[h] = argument(holes.get(h).column[k], holes.get(h).type);
        return arguments;
    }

    private Value argument(@Nullable Object given, Type type) {
        if (given == null) return here.b().constant(type, 0);
        if (given instanceof Value value) return value;
        if (given instanceof Bound array) return outside.slotOf(array);
        // A load that is hoisted may look at this slot, so it must not be another array's.
        if (given == Ref.NULL) return outside.emptySlot();
        Selection selection = (Selection) given;
        Value number = here.b().i32(selection.numbers[0]);
        for (int k = 1; k < selection.numbers.length; k++) {
            number = here.b()
                    .op(
                            Op.SELECT,
                            here.b().op(Op.EQ, selection.selector, k),
                            here.b().i32(selection.numbers[k]),
                            number);
        }
        return number;
    }

    /** Gives the merged state, with these values in its holes. */
    AbstractState open(Value[] values) {
        parameters = values;
        return traverse();
    }

    /** Gives what filled hole k when the state was opened. */
    Value parameter(int k) {
        return Objects.requireNonNull(parameters)[k];
    }

    private AbstractState traverse() {
        holes.clear();
        sharingLocals.clear();
        shape.clear();
        merged.clear();
        objects.clear();
        claims.clear();
        heap = new VirtualHeap();
        primitivesSeen = 0;
        boolean hasStored = false;
        int changedCalls = 0;
        for (AbstractState state : states) {
            claims.add(new HashMap<>());
            hasStored |= state.hasStored;
            changedCalls = Math.max(changedCalls, state.changedCalls);
        }
        shape.add(hasStored);
        shape.add(changedCalls);

        AbstractState first = states.get(0);
        here.spend((long) states.size() * first.operands.top);
        for (int place = 0; place < first.heap.size() && first.heap.objectAt(place).id < firstObject; place++) {
            itself(first.heap.objectAt(place));
        }
        LocalsAndStack operands = first.operands.blank();
        for (int place = 0; place < operands.top; place++) {
            if (place < operands.locals && live != null && !live.get(place)) continue;
            @Nullable Object[] column = new Object[states.size()];
            for (int k = 0; k < column.length; k++) column[k] = states.get(k).operands.places[place];
            if (!isDefined(column)) continue;
            boolean isAssigned = forcing != null && forcing.locals.get(place);
            operands.places[place] =
                    any(column, AbstractState.location(AbstractState.LOCALS, place), null, place, isAssigned);
        }
        Value[] fields = new Value[first.fields.length];
        for (int f = 0; f < fields.length; f++) {
            @Nullable Object[] column = new Object[states.size()];
            for (int k = 0; k < column.length; k++) column[k] = states.get(k).fields[f];
            fields[f] = (Value) any(column, AbstractState.location(AbstractState.FIELDS, f), null, f, false);
        }
        AbstractState joined = new AbstractState(operands, heap, fields, hasStored);
        joined.changedCalls = changedCalls;
        return joined;
    }

    private static boolean isDefined(@Nullable Object[] column) {
        for (Object value : column) {
            if (value == null || typeOf(value) != typeOf(column[0])) return false;
        }
        return true;
    }

    private static @Nullable Type typeOf(@Nullable Object value) {
        return value instanceof Value primitive ? primitive.type : null;
    }

    private static <T> T firstOf(@Nullable T[] column) {
        int k = 0;
        while (column[k] == null) k++;
        return Objects.requireNonNull(column[k]);
    }

    /** Below the top, a null in a column means that its state has no such object. */
    private Object any(
            @Nullable Object[] column, long location, @Nullable Virtual owner, int index, boolean isAssigned) {
        here.spend(column.length);
        if (!(firstOf(column) instanceof Value first)) return references(column, location);
        if (forcing != null && forcing.isCall) {
            long ordinal = primitivesSeen++;
            boolean isKnown = first.isConstant() && forcing.locations.contains(ordinal);
            return primitive(new Hole(first.type, ordinal, owner, index, column), !isKnown);
        }
        boolean mayVary =
                forcing != null && (owner == null || !owner.isImmutable) && forcing.locations.contains(location);
        return primitive(new Hole(first.type, location, owner, index, column), isAssigned || mayVary);
    }

    /** Merges a number that is part of a reference: a selector, slot, position, address or length. */
    private Value partOfReference(Type type, @Nullable Object[] column, long location) {
        boolean isCall = forcing != null && forcing.isCall;
        boolean isPassed = isCall && !(column[0] instanceof Value value && value.isConstant());
        return primitive(new Hole(type, isCall ? -1 : location, null, 0, column), isPassed);
    }

    private Value primitive(Hole hole, boolean isForced) {
        if (!isForced && firstOf(hole.column) instanceof Value first && isEverywhere(first, hole.column)) {
            shape.add(first.isConstant() ? (Object) first.imm : AGREED);
            return first.isConstant() ? here.b().constant(first.type, first.imm) : first;
        }
        shape.add(HOLE);
        holes.add(hole);
        return parameters == null ? here.b().constant(hole.type, 0) : parameters[holes.size() - 1];
    }

    /** Only a constant may be missing from some state: another value would not dominate the merge. */
    private static boolean isEverywhere(Value value, @Nullable Object[] column) {
        for (Object other : column) if (other != value && (other != null || !value.isConstant())) return false;
        return true;
    }

    private Ref references(@Nullable Object[] column, long location) {
        if (column[0] instanceof Choice choice && isSharedChoiceOfBounds(choice, column)) {
            here.spend(choice.options.length);
            shape.add(choice.options.length);
            shape.addAll(Arrays.asList(choice.options));
            @Nullable Object[] selectors = new Object[column.length];
            Arrays.fill(selectors, choice.selector);
            Value selector = partOfReference(Type.I32, selectors, location);
            return selector == choice.selector ? choice : new Choice(selector, choice.options);
        }
        Grouping grouping = new Grouping();
        @Nullable Object[] selectors = new Object[column.length];
        for (int k = 0; k < column.length; k++) {
            if (column[k] instanceof Choice choice) {
                int[] numbers = new int[choice.options.length];
                boolean isSame = true;
                for (int option = 0; option < numbers.length; option++) {
                    numbers[option] = grouping.add(choice.options[option], k);
                    isSame &= numbers[option] == option;
                }
                selectors[k] = isSame ? choice.selector : new Selection(choice.selector, numbers);
            } else if (column[k] instanceof Ref ref) {
                selectors[k] = here.b().i32(grouping.add(ref, k));
            }
        }
        List<@Nullable Ref[]> groups = grouping.groups;
        if (grouping.hasLocal) sharingLocals.add(grouping.numbers.keySet());
        shape.add(groups.size());
        Ref[] options = new Ref[groups.size()];
        for (int g = 0; g < options.length; g++) options[g] = group(groups.get(g), location);
        if (options.length == 1) return options[0];
        Value selector = partOfReference(Type.I32, selectors, location);
        return column[0] instanceof Choice same && same.selector == selector && Arrays.equals(same.options, options)
                ? same
                : new Choice(selector, options);
    }

    /** Using a choice of n objects makes n states that all hold it, so grouping it again would take n * n steps. */
    private static boolean isSharedChoiceOfBounds(Choice choice, @Nullable Object[] column) {
        for (Object other : column) if (other != choice) return false;
        for (Ref option : choice.options) if (!(option instanceof Bound) && option != Ref.NULL) return false;
        return true;
    }

    /** Sorts a column's references into groups. Each has at most one member from a state, and becomes one option. */
    private final class Grouping {
        final List<@Nullable Ref[]> groups = new ArrayList<>(2);
        /** For each group, the member that a newcomer must be like: a virtual one, if there is one. */
        private final List<Ref> leaders = new ArrayList<>(2);

        private final Map<Ref, Integer> numbers = new HashMap<>();
        private boolean hasLocal;

        /** Gives the number of the group. */
        int add(Ref ref, int state) {
            here.spend(1);
            Integer known = numbers.get(ref);
            int number = known != null && hasRoom(known, ref, state) ? known : groupFor(ref, state);
            numbers.putIfAbsent(ref, number);
            hasLocal |= ref instanceof Local;
            groups.get(number)[state] = ref;
            if (ref instanceof Virtual) leaders.set(number, ref);
            return number;
        }

        private boolean hasRoom(int number, Ref ref, int state) {
            Ref member = groups.get(number)[state];
            return member == null || member == ref;
        }

        private int groupFor(Ref ref, int state) {
            here.spend(groups.size());
            for (int g = 0; g < groups.size(); g++) {
                Ref member = groups.get(g)[state];
                if (member == ref || (member == null && canJoin(ref, leaders.get(g)))) return g;
            }
            if (groups.size() == Limits.OBJECTS) {
                throw Refusal.ofLimit(
                        "a variable that may be any of more than " + Limits.OBJECTS + " objects",
                        "Keep the objects' fields in primitive arrays, and use an index.");
            }
            groups.add(new Ref[states.size()]);
            leaders.add(ref);
            return groups.size() - 1;
        }
    }

    private boolean canJoin(Ref ref, Ref other) {
        if (isNull(ref) || isNull(other) || Ref.classOf(ref) != Ref.classOf(other)) return false;
        if (Ref.isDisguised(ref) != Ref.isDisguised(other)) return false;
        if (ref instanceof Staged || other instanceof Staged) {
            return ref instanceof Staged a && other instanceof Staged b && a.set == b.set;
        }
        if (ref instanceof Chars || other instanceof Chars) {
            return ref instanceof Chars a
                    && other instanceof Chars b
                    && (a.string == b.string || (a.string instanceof Staged && canJoin(a.string, b.string)));
        }
        if (ref instanceof Grid || other instanceof Grid) {
            return ref instanceof Grid a && other instanceof Grid b && a.depth == b.depth && canJoin(a.flat, b.flat);
        }
        // A boolean[] from outside has no slot.
        if (Ref.classOf(ref) == boolean[].class && (ref instanceof Bound || other instanceof Bound)) return false;
        if (ref instanceof Virtual a && other instanceof Virtual b) {
            return a.shape == b.shape && canRename(a) && canRename(b) && sizeOf(a) == sizeOf(b);
        }
        if (ref instanceof Virtual a) return other instanceof Bound && canCopyBound(a);
        if (other instanceof Virtual b) return ref instanceof Bound && canCopyBound(b);
        if (ref instanceof Local a) return other instanceof Local b && (a.age == Local.TABLE) == (b.age == Local.TABLE);
        return !(other instanceof Local) && Primitives.isArrayAtAnyDepth(Ref.classOf(ref));
    }

    private static boolean isNull(Ref ref) {
        return ref == Ref.NULL || (ref instanceof Bound bound && bound.sample == null);
    }

    private boolean isValue(Virtual object) {
        return object.isImmutable && !virtuals.isComparedByIdentity(object.type);
    }

    private boolean isFinishedValue(Virtual object) {
        return !here.isConstructing(object) && isValue(object);
    }

    private boolean canRename(Virtual object) {
        return isFinishedValue(object) || (object.id >= firstObject && !kept.contains(object));
    }

    /**
     * Tells whether a bound object may be copied into a virtual one, so that a sum which starts as {@code Vec.ZERO} is
     * a few numbers.
     */
    private boolean canCopyBound(Virtual like) {
        if (virtuals.isNumbered(like)) return false;
        return isFinishedValue(like) && like.shape == like.type && fieldAccess.canReadAll(like.type);
    }

    private int sizeOf(Virtual object) {
        for (AbstractState state : states) {
            Object[] contents = state.heap.find(object);
            if (contents != null) return contents.length;
        }
        throw new IllegalStateException("an object is in no heap");
    }

    private Ref group(@Nullable Ref[] members, long location) {
        here.spend(members.length);
        Ref first = firstOf(members);
        boolean areSame = true;
        Virtual virtual = null;
        for (Ref member : members) {
            areSame &= member == null || member == first;
            reachesOwnArrays |= member instanceof Local || member instanceof Row || member instanceof Grid;
            if (virtual == null && member instanceof Virtual found) virtual = found;
        }
        if (virtual != null) return areSame ? itself(virtual) : object(members, virtual, false);
        if (first instanceof Local local) return locals(members, local, location);
        if (first instanceof Staged object) return staged(members, object, location);
        if (first instanceof Chars chars) return chars(members, chars, location);
        if (first instanceof Grid grid) return grids(members, grid, location);
        if (first instanceof Row || !areSame) return rows(members, first, location);
        shape.add(first);
        return first;
    }

    private Ref rows(@Nullable Ref[] members, Ref first, long location) {
        @Nullable Object[] slots = new Object[members.length];
        boolean mayBeNull = false;
        boolean isFresh = true;
        for (int k = 0; k < slots.length; k++) {
            slots[k] = members[k] instanceof Row row ? row.slot : members[k];
            mayBeNull |= members[k] instanceof Row row && row.mayBeNull;
            isFresh &= members[k] == null || (members[k] instanceof Row row && row.isFresh);
        }
        shape.add(List.of(Row.class, Ref.classOf(first), mayBeNull, isFresh));
        Value slot = partOfReference(Type.I32, slots, location);
        for (int k = 0; k < slots.length; k++) if (slots[k] == null) slots[k] = Ref.NULL;
        return first instanceof Row same && same.slot == slot && same.mayBeNull == mayBeNull
                ? same
                : new Row(Ref.classOf(first), slot, mayBeNull, isFresh);
    }

    private Ref staged(@Nullable Ref[] members, Staged first, long location) {
        @Nullable Object[] positions = new Object[members.length];
        for (int k = 0; k < members.length; k++)
            if (members[k] instanceof Staged object) positions[k] = object.position;
        shape.add(List.of(first.set, first.tag));
        Value position = partOfReference(Type.I32, positions, location);
        return position == first.position ? first : new Staged(first.set, first.tag, position, first.sample);
    }

    private Ref chars(@Nullable Ref[] members, Chars first, long location) {
        @Nullable Ref[] strings = new Ref[members.length];
        for (int k = 0; k < members.length; k++) if (members[k] instanceof Chars chars) strings[k] = chars.string;
        shape.add(Chars.class);
        Ref string = group(strings, location);
        return string == first.string ? first : new Chars(string);
    }

    private Ref grids(@Nullable Ref[] members, Grid first, long location) {
        int count = first.lengths.size();
        @Nullable Ref[] flats = new Ref[members.length];
        @Nullable Object[][] parts = new Object[count + 1][members.length];
        for (int k = 0; k < members.length; k++) {
            if (!(members[k] instanceof Grid grid)) continue;
            flats[k] = grid.flat;
            for (int d = 0; d < count; d++) parts[d][k] = grid.lengths.get(d);
            parts[count][k] = grid.position;
        }
        shape.add(List.of(Grid.class, first.type, first.depth));
        Ref flat = group(flats, location);
        List<Value> lengths = new ArrayList<>();
        for (int d = 0; d < count; d++) lengths.add(partOfReference(Type.I32, parts[d], location));
        Value position = partOfReference(Type.I32, parts[count], location);
        boolean isFirst = flat == first.flat && lengths.equals(first.lengths) && position == first.position;
        return isFirst ? first : new Grid(first.type, flat, lengths, first.depth, position, first.site);
    }

    private Ref locals(@Nullable Ref[] members, Local first, long location) {
        @Nullable Object[] addresses = new Object[members.length];
        @Nullable Object[] lengths = new Object[members.length];
        int age = first.age;
        for (int k = 0; k < members.length; k++) {
            if (!(members[k] instanceof Local local)) continue;
            addresses[k] = local.address;
            lengths[k] = local.length;
            age = Math.max(age, local.age);
        }
        youngestLocal = Math.max(youngestLocal, age);
        shape.add(List.of(Local.class, first.type, age == Local.TABLE));
        Value address = partOfReference(Type.I64, addresses, location);
        Value length = partOfReference(Type.I32, lengths, location);
        return address == first.address && length == first.length ? first : new Local(first.type, address, length, age);
    }

    private Virtual itself(Virtual object) {
        @Nullable Ref[] members = new Ref[states.size()];
        for (int k = 0; k < members.length; k++) if (states.get(k).heap.find(object) != null) members[k] = object;
        return object(members, object, true);
    }

    private Virtual object(@Nullable Ref[] members, Virtual like, boolean isItself) {
        here.spend((long) Budget.OBJECT * members.length);
        Integer known = merged.putIfAbsent(Arrays.asList(members), objects.size());
        if (known != null) {
            shape.add(-1 - known);
            return objects.get(known);
        }
        Virtual result = isItself ? like : virtuals.create(like, identityOf(members, like));
        objects.add(result);
        int size = sizeOf(like);
        shape.add(List.of(like.shape, size, isItself, result.identity));

        @Nullable Object[][] contents = new Object[members.length][];
        boolean isUntouched = forcing == null
                && like.type.isArray()
                && like.type.getComponentType().isPrimitive();
        for (int k = 0; k < members.length; k++) {
            if (members[k] instanceof Virtual member) {
                if (!isValue(member) && claims.get(k).put(member, result) != null) kept.add(member);
                contents[k] = states.get(k).heap.get(member);
            } else if (members[k] instanceof Bound bound) {
                contents[k] = fieldAccess.readAll(bound);
            }
            isUntouched &= contents[k] == contents[0];
        }
        heap.put(result, isUntouched ? firstOf(contents) : contentsOf(result, contents, size));
        return result;
    }

    private Identity identityOf(@Nullable Ref[] members, Virtual like) {
        Identity worst = isValue(like) ? Identity.MAY_BE_ANOTHER : Identity.EXACT;
        for (Ref member : members) {
            boolean isCopy = member instanceof Virtual virtual && virtual.identity == Identity.MAY_BE_BOUND;
            if (isCopy || member instanceof Bound) worst = Identity.MAY_BE_BOUND;
        }
        return worst;
    }

    private Object[] contentsOf(Virtual object, @Nullable Object[][] contents, int size) {
        Object[] values = new Object[size];
        for (int index = 0; index < size; index++) {
            @Nullable Object[] column = new Object[contents.length];
            for (int k = 0; k < column.length; k++) column[k] = contents[k] == null ? null : contents[k][index];
            values[index] = any(column, AbstractState.location(object.site, index), object, index, false);
        }
        return values;
    }
}
