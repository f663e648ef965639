package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import dev.culebra.bytecode.Ref.Virtual;
import dev.culebra.bytecode.State.Edge;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns recursion into real calls. A method that calls itself on other objects, as a tree's {@code eval} does, is still
 * inlined. Otherwise it becomes a function for the shape of its arguments: bound objects are part of that shape, and
 * the primitives, those inside virtual objects too, are the parameters. Written fields, and what the callee changes
 * inside its arguments, travel through the frame's output words.
 */
final class Recursion {
    /** A parameter of the function being walked. */
    private record Parameter(MethodBody method, long ordinal) {}

    /** In bytecode instructions. */
    private static final int LARGE_CALLEE = 1000;

    private static final int LARGE_KERNEL = 20_000;

    private final Walk w;
    /** The arguments for which each method was inlined, and was large. */
    private final Map<MethodBody, List<Object[]>> large = new HashMap<>();

    private final Map<List<Object>, Function> functions = new HashMap<>();
    /** The arguments for which each method has a function. */
    private final Map<MethodBody, List<Object[]>> called = new HashMap<>();

    private final Map<Value, Parameter> parameters = new HashMap<>();
    private int depth;

    Recursion(Walk w) {
        this.w = w;
    }

    /** Whether the walk is in a function other than the entry. */
    boolean isInside() {
        return depth > 0;
    }

    /** A cycle of objects has ever longer paths. An argument that a call further out had takes that call's path. */
    void closeCycles(MethodBody method, Object[] arguments) {
        for (Activation a = w.activation; a != null; a = a.caller) {
            for (int k = 0; a.method == method && k < arguments.length; k++) {
                if (!(arguments[k] instanceof Bound now && a.arguments[k] instanceof Bound before)) continue;
                if (now == before || now.isConstant() || now.sample != before.sample || now.sample == null) continue;
                if (w.decided(now) instanceof Bound x
                        && w.decided(before) instanceof Bound y
                        && w.paths.areSame(x, y)) {
                    arguments[k] = before;
                }
            }
        }
    }

    boolean isRecursive(MethodBody method, Object[] arguments) {
        if (method.isHidden() || w.dryRun != null) return false;
        for (Activation a = w.activation; a != null; a = a.caller) {
            if (a.method != method) continue;
            if (!differ(a.arguments, arguments, a.firstObject) || isInlinedEnough(method, arguments)) return true;
        }
        for (Object[] earlier : called.getOrDefault(method, List.of())) if (!differ(earlier, arguments, 0)) return true;
        return false;
    }

    /** Notes how many instructions an inlined call took. */
    void noteInlined(MethodBody method, Object[] arguments, int size) {
        if (size < LARGE_CALLEE) return;
        large.putIfAbsent(method, new ArrayList<>());
        Objects.requireNonNull(large.get(method)).add(arguments);
    }

    /** Guest functions that each call the next one twice would double the kernel at every level. */
    private boolean isInlinedEnough(MethodBody method, Object[] arguments) {
        if (w.size < LARGE_KERNEL) return false;
        for (Object[] earlier : large.getOrDefault(method, List.of())) if (!differ(earlier, arguments, 0)) return true;
        return false;
    }

    /** Whether the call has moved on to other objects, of which there can only be so many. */
    private static boolean differ(Object[] before, Object[] now, int firstNewObject) {
        for (int k = 0; k < now.length; k++) {
            if (before[k] == now[k]) continue;
            if (now[k] instanceof Bound bound && (bound.isHinted || !ArrayAccess.hasSlot(bound.type))) return true;
            if (now[k] == Ref.NULL && before[k] instanceof Bound) return true;
            if (now[k] instanceof Virtual object && !object.type.isArray()) {
                if (object.id < firstNewObject || !(before[k] instanceof Virtual other && other.shape == object.shape))
                    return true;
            }
        }
        return false;
    }

    boolean canSpecialise(Value value) {
        Parameter parameter = parameters.get(value);
        return parameter != null
                && w.lessons.honoursHints
                && !constantsOf(parameter.method).contains(parameter.ordinal);
    }

    void specialise(Value value) {
        Parameter parameter = Objects.requireNonNull(parameters.get(value));
        constantsOf(parameter.method).add(parameter.ordinal);
        throw new Lessons.Restart();
    }

    private Set<Long> constantsOf(MethodBody method) {
        return Lessons.ordinalsOf(w.lessons.constantArguments, method);
    }

    /** Gives the result, as {@link Calls#VOID} says. */
    Object call(MethodBody method, Object[] arguments, char result) {
        // The JDK recurses on the way to a log, which may be rare. A user's own recursion is the work itself.
        if (Classes.isJdk(method.owner) && result == 'L')
            throw new Refusal("recursion of " + method.title(), "Do this before the kernel.");
        Results object = result == 'L' ? new Results(w, method) : null;
        List<Class<?>> parts = object == null ? List.of() : object.parts();
        if (w.exits.isCaught(null, new BitSet())) {
            throw new Refusal("a recursive call inside a try", "Put the try around the whole call.");
        }
        Type type = object != null ? Type.VOID : Primitives.typeOf(Primitives.named(result));
        Merge entry = entryOf(method, arguments);
        List<Object> key = List.of(method, List.copyOf(entry.shape));
        Value[] passed = entry.arguments(0);
        Function function = functions.get(key);
        if (function == null) function = translate(key, method, arguments, entry, type, object);

        w.exits.storeFields();
        Value value = w.b.call(function, passed);
        Value[] fields = w.state.fields;
        for (int k = 0; k < fields.length; k++) fields[k] = w.exits.loadOutput(k, fields[k].type);
        int word = exchangeChanges(method, entry, null);
        if (w.lessons.recursionStores) w.noteStore();
        if (object == null) return type == Type.VOID ? Calls.VOID : value;
        List<Value> values = new ArrayList<>();
        for (Class<?> part : parts) values.add(w.exits.loadOutput(checked(word++, method), Primitives.typeOf(part)));
        return object.putTogether(values);
    }

    private Merge entryOf(MethodBody method, Object[] arguments) {
        // The state of a range's iteration is not passed down, so a callee cannot ask for it to be redone.
        boolean hasStored = w.state.hasStored || w.exits.redoesIterations();
        State state = new State(Operands.entering(method, arguments), w.state.heap.copy(), new Value[0], hasStored);
        Merge.Forcing forcing = new Merge.Forcing(constantsOf(method), new BitSet(), true);
        Merge general = new Merge(w, List.of(state), null, 0, forcing);
        keepLargeArraysInMemory(general);
        for (Merge.Hole hole : general.holes) {
            if (!forcing.locations().contains(hole.location()) || !(hole.column()[0] instanceof Value value)) continue;
            Value constant = w.hints.require(value);
            if (constant != null) state.replace(value, constant);
        }
        return new Merge(w, List.of(state), null, 0, forcing);
    }

    private void keepLargeArraysInMemory(Merge entry) {
        boolean hasLarge = false;
        for (Virtual object : entry.objects) {
            if (!ArrayAccess.holdsPrimitives(object.type)) continue;
            if (w.state.heap.get(object).length <= Limits.UNROLLED_ELEMENTS) continue;
            w.arrays.moveToMemory(object);
            hasLarge = true;
        }
        if (hasLarge) throw new Lessons.Restart();
    }

    private Function translate(
            List<Object> key,
            MethodBody method,
            Object[] arguments,
            Merge entry,
            Type result,
            @Nullable Results object) {
        if (functions.size() == Limits.RECURSIVE_FUNCTIONS) {
            throw Refusal.ofLimit(
                    "recursion on more than " + Limits.RECURSIVE_FUNCTIONS + " kinds of arguments",
                    "Pass primitives and arrays, not new objects.");
        }
        List<Type> types = new ArrayList<>();
        for (Merge.Hole hole : entry.holes) types.add(hole.type());
        Function function =
                new Function(method.name.replace('$', '_') + "." + (functions.size() + 1), types, result, false);
        functions.put(key, function);
        called.putIfAbsent(method, new ArrayList<>());
        Objects.requireNonNull(called.get(method)).add(arguments);

        Builder outerBuilder = w.b;
        State outerState = w.state;
        int copying = w.loops.copying;
        int unrolling = w.loops.unrollingObjects;
        int stores = w.storeCount;
        w.b = new Builder(function);
        w.loops.copying = 0;
        w.loops.unrollingObjects = 0;
        depth++;
        walkBody(method, entry, outerState.fields, result, object);
        w.b.finish();
        depth--;
        w.b = outerBuilder;
        w.state = outerState;
        w.loops.copying = copying;
        w.loops.unrollingObjects = unrolling;
        if (w.storeCount > stores && !w.lessons.recursionStores) {
            w.lessons.recursionStores = true;
            w.lessons.isStale = true;
        }
        return function;
    }

    private void walkBody(MethodBody method, Merge entry, Value[] outerFields, Type result, @Nullable Results object) {
        State given = entry.open(w.b.parameters());
        for (int k = 0; k < entry.holes.size(); k++) {
            long ordinal = entry.holes.get(k).location();
            if (ordinal >= 0) parameters.put(w.b.parameters()[k], new Parameter(method, ordinal));
        }
        Value[] fields = new Value[outerFields.length];
        for (int k = 0; k < fields.length; k++) fields[k] = w.exits.loadOutput(k, outerFields[k].type);
        List<Object> arguments = new ArrayList<>();
        for (Object argument : given.operands.places) if (argument != null) arguments.add(argument);
        w.state = new State(new Operands(0, 2), given.heap.copy(), fields, given.hasStored);
        for (Edge edge : new Activation(w, method, arguments.toArray(), null, null).run()) {
            w.resume(edge);
            w.exits.storeFields();
            int word = exchangeChanges(method, entry, given.heap);
            if (object != null) {
                for (Value part : object.takeApart(w.state.operands.pop()))
                    w.exits.storeOutput(checked(word++, method), part);
            }
            w.b.ret(result == Type.VOID ? new Value[0] : new Value[] {w.state.operands.popValue()});
        }
    }

    /** In the callee, given what the objects held on entry, hands out what changed. In the caller, takes it. Gives the first output word that is still free. */
    private int exchangeChanges(MethodBody method, Merge entry, @Nullable Heap atEntry) {
        Set<Long> changed = Lessons.ordinalsOf(w.lessons.changedArguments, method);
        int word = w.state.fields.length;
        long ordinal = 0;
        for (Virtual object : entry.objects) {
            Object[] contents = w.state.heap.get(object).clone();
            for (int index = 0; index < contents.length; index++, ordinal++) {
                if (atEntry != null && contents[index] != atEntry.get(object)[index]) {
                    if (!(contents[index] instanceof Value)) throw cannotReturn("a reference", method);
                    w.lessons.isStale |= changed.add(ordinal);
                }
                if (!changed.contains(ordinal) || !(contents[index] instanceof Value value)) continue;
                if (atEntry != null) w.exits.storeOutput(checked(word++, method), value);
                else contents[index] = w.exits.loadOutput(checked(word++, method), value.type);
            }
            w.state.heap.put(object, contents);
        }
        return word;
    }

    private static int checked(int word, MethodBody method) {
        if (word < Frame.MAX_OUTPUTS) return word;
        throw cannotReturn("more than " + Frame.MAX_OUTPUTS + " values", method);
    }

    private static Refusal cannotReturn(String what, MethodBody method) {
        return Refusal.ofKernel(
                "recursion of " + method.title() + ", which changes " + what + " in its arguments",
                "Keep that state in primitive arrays.");
    }
}
