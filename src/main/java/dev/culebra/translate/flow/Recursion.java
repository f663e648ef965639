package dev.culebra.translate.flow;

import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.ExitBuilder;
import dev.culebra.translate.heap.ConstantHints;
import dev.culebra.translate.heap.FieldAccess;
import dev.culebra.translate.state.AbstractState;
import dev.culebra.translate.state.AbstractState.Edge;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Limits;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.Rewalk;
import dev.culebra.translate.state.Specialisations;
import dev.culebra.translate.state.VirtualHeap;
import dev.culebra.translate.state.VirtualObjects;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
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
    /** Walks a method from the current point. Each edge that it gives has the caller's operands, with the result pushed. */
    interface BodyWalker {
        List<Edge> walk(MethodBody method, Object[] arguments);
    }

    /** Some recursive function stores to memory. */
    private static final Fact<Void> STORES = new Fact<>();

    /** A method changes the primitive with this ordinal among those inside its arguments. */
    private static final Fact<Long> CHANGED_ARGUMENT = new Fact<>();

    /** These two sizes are in bytecode instructions. */
    private static final int LARGE_CALLEE = 1000;

    private static final int LARGE_KERNEL = 20_000;

    /** The arguments for which each method was inlined, and was large. */
    private final Map<MethodBody, List<Object[]>> large = new HashMap<>();

    private final Map<List<Object>, Function> functions = new HashMap<>();
    private final Set<Function> finished = new HashSet<>();
    /** The arguments for which each method has a function. */
    private final Map<MethodBody, List<Object[]>> called = new HashMap<>();

    private final CurrentPoint here;
    private final Findings findings;
    private final PathTable paths;
    private final VirtualObjects virtuals;
    private final Specialisations specialisations;
    private final OutsideValues outside;
    private final ArrayMemory arrayMemory;
    private final ExitBuilder exits;
    private final ConstantHints hints;
    private final FieldAccess fieldAccess;
    private final Branches branches;

    Recursion(
            CurrentPoint here,
            Findings findings,
            PathTable paths,
            VirtualObjects virtuals,
            Specialisations specialisations,
            OutsideValues outside,
            ArrayMemory arrayMemory,
            ExitBuilder exits,
            ConstantHints hints,
            FieldAccess fieldAccess,
            Branches branches) {
        this.here = here;
        this.findings = findings;
        this.paths = paths;
        this.virtuals = virtuals;
        this.specialisations = specialisations;
        this.outside = outside;
        this.arrayMemory = arrayMemory;
        this.exits = exits;
        this.hints = hints;
        this.fieldAccess = fieldAccess;
        this.branches = branches;
    }

    /** A cycle of objects has ever longer paths. An argument that a call further out had takes that call's path. */
    void closeCycles(MethodBody method, Object[] arguments) {
        for (InlinedCall a = here.frame(); a != null; a = a.caller) {
            for (int k = 0; a.method == method && k < arguments.length; k++) {
                if (!(arguments[k] instanceof Bound now && a.arguments[k] instanceof Bound before)) continue;
                if (now == before || now.isConstant() || now.sample != before.sample || now.sample == null) continue;
                if (outside.decided(now) instanceof Bound x
                        && outside.decided(before) instanceof Bound y
                        && paths.areSame(x, y)) {
                    arguments[k] = before;
                }
            }
        }
    }

    boolean isRecursive(MethodBody method, Object[] arguments) {
        if (method.isHidden()) return false;
        for (InlinedCall a = here.frame(); a != null; a = a.caller) {
            if (a.method != method) continue;
            if (!differ(a.arguments, arguments, a.firstObject) || isInlinedEnough(method, arguments)) return true;
        }
        for (Object[] earlier : called.getOrDefault(method, List.of())) if (!differ(earlier, arguments, 0)) return true;
        return findings.holds(Findings.OUTLINES) && canOutline(method) && wasLarge(method, arguments);
    }

    private boolean canOutline(MethodBody method) {
        return method.result != 'L'
                && !method.name.equals("<init>")
                && !here.frame().isCaught(null, new BitSet());
    }

    /** Notes how many instructions an inlined call took. */
    void noteInlined(MethodBody method, Object[] arguments, int size) {
        if (size < LARGE_CALLEE) return;
        if (large.putIfAbsent(method, new ArrayList<>()) != null) findings.learn(Findings.REPEATS_LARGE_CALL);
        Objects.requireNonNull(large.get(method)).add(arguments);
    }

    /** Guest functions that each call the next one twice would double the kernel at every level. */
    private boolean isInlinedEnough(MethodBody method, Object[] arguments) {
        return here.size() >= LARGE_KERNEL && wasLarge(method, arguments);
    }

    private boolean wasLarge(MethodBody method, Object[] arguments) {
        for (Object[] earlier : large.getOrDefault(method, List.of())) if (!differ(earlier, arguments, 0)) return true;
        return false;
    }

    /** Tells whether the call has moved on to other objects, of which there can only be so many. */
    private static boolean differ(Object[] before, Object[] now, int firstNewObject) {
        for (int k = 0; k < now.length; k++) {
            if (before[k] == now[k]) continue;
            if (now[k] instanceof Bound bound && (bound.isHinted || !Primitives.isArrayAtAnyDepth(bound.type)))
                return true;
            if (now[k] == Ref.NULL && before[k] instanceof Bound) return true;
            if (now[k] instanceof Virtual object && !object.type.isArray()) {
                if (object.id < firstNewObject || !(before[k] instanceof Virtual other && other.shape == object.shape))
                    return true;
            }
        }
        return false;
    }

    /** Emits a call of the method's function, and gives its result or {@link Intrinsics#VOID}. */
    Object call(MethodBody method, Object[] arguments, char result, BodyWalker walker) {
        // The JDK recurses on the way to a log, which may be rare. A user's own recursion is the work itself.
        if (Classes.isJdk(method.owner) && result == 'L')
            throw new Refusal("recursion of " + method.title(), "Do this before the kernel.");
        RecursiveResult object =
                result == 'L' ? new RecursiveResult(here, outside, virtuals, fieldAccess, findings, method) : null;
        List<Class<?>> parts = object == null ? List.of() : object.parts();
        if (here.frame().isCaught(null, new BitSet())) {
            throw new Refusal("a recursive call inside a try", "Move the try outside, around the whole kernel.");
        }
        Type type = object != null ? Type.VOID : Primitives.typeOf(Primitives.named(result));
        StateMerge entry = entryOf(method, arguments);
        List<Object> key = List.of(method, List.copyOf(entry.shape));
        Value[] passed = entry.arguments(0);
        Function function = functions.get(key);
        if (function == null) function = translate(key, method, arguments, entry, type, object, walker);

        Value value = exits.call(function, passed, finished.contains(function));
        Value[] fields = here.state().fields;
        for (int k = 0; k < fields.length; k++) fields[k] = exits.loadOutput(k, fields[k].type);
        int word = exchangeChanges(method, entry, null);
        if (findings.holds(STORES)) here.noteStore();
        if (entry.reachesOwnArrays) here.noteChange(-1);
        if (object == null) return type == Type.VOID ? Intrinsics.VOID : value;
        List<Value> values = new ArrayList<>();
        for (Class<?> part : parts) values.add(exits.loadOutput(checked(word++, method), Primitives.typeOf(part)));
        return object.putTogether(values);
    }

    private StateMerge entryOf(MethodBody method, Object[] arguments) {
        // The state of a range's iteration is not passed down, so a callee cannot ask for it to be redone.
        boolean hasStored = here.state().hasStored || exits.redoesIterations();
        AbstractState state = new AbstractState(
                LocalsAndStack.entering(method, arguments), here.state().heap.copy(), new Value[0], hasStored);
        StateMerge.Forcing forcing = new StateMerge.Forcing(specialisations.constantsOf(method), new BitSet(), true);
        StateMerge general = branches.merge(List.of(state), null, 0, forcing);
        if (movesLargeArraysToMemory(general)) throw new Restart();
        for (StateMerge.Hole hole : general.holes) {
            if (!forcing.locations().contains(hole.location()) || !(hole.column()[0] instanceof Value value)) continue;
            Rewalk rewalk = hints.planConstant(value);
            if (rewalk != null) throw rewalk;
            Value constant = hints.asConstant(value);
            if (constant != null) state.replace(value, constant);
        }
        return branches.merge(List.of(state), null, 0, forcing);
    }

    private boolean movesLargeArraysToMemory(StateMerge entry) {
        boolean hasLarge = false;
        for (Virtual object : entry.objects) {
            if (!Primitives.isArray(object.type)) continue;
            if (here.state().heap.get(object).length <= Limits.UNROLLED_ELEMENTS) continue;
            arrayMemory.moveToMemory(object);
            hasLarge = true;
        }
        return hasLarge;
    }

    private Function translate(
            List<Object> key,
            MethodBody method,
            Object[] arguments,
            StateMerge entry,
            Type result,
            @Nullable RecursiveResult object,
            BodyWalker walker) {
        if (functions.size() == Limits.RECURSIVE_FUNCTIONS) {
            throw Refusal.ofLimit(
                    "recursion on more than " + Limits.RECURSIVE_FUNCTIONS + " kinds of arguments",
                    "Pass primitives and arrays, not new objects.");
        }
        List<Type> types = new ArrayList<>();
        for (StateMerge.Hole hole : entry.holes) types.add(hole.type());
        Function function =
                new Function(method.name.replace('$', '_') + "." + (functions.size() + 1), types, result, false);
        functions.put(key, function);
        called.putIfAbsent(method, new ArrayList<>());
        Objects.requireNonNull(called.get(method)).add(arguments);

        Value[] outerFields = here.state().fields;
        int stores = here.storeCount();
        here.enterFunction(function);
        try {
            walkBody(method, entry, outerFields, result, object, walker);
            finished.add(here.b().finish());
        } catch (Refusal refusal) {
            // The function is half built, so no other path may call it.
            throw refusal.stopsKernel() ? refusal : refusal.forKernel(", in a recursive method");
        } finally {
            here.leaveFunction();
        }
        if (here.storeCount() > stores && findings.learn(STORES)) findings.markStale();
        return function;
    }

    private void walkBody(
            MethodBody method,
            StateMerge entry,
            Value[] outerFields,
            Type result,
            @Nullable RecursiveResult object,
            BodyWalker walker) {
        AbstractState given = entry.open(here.b().parameters());
        for (int k = 0; k < entry.holes.size(); k++) {
            long ordinal = entry.holes.get(k).location();
            if (ordinal >= 0) specialisations.noteParameter(here.b().parameters()[k], method, ordinal);
        }
        Value[] fields = new Value[outerFields.length];
        for (int k = 0; k < fields.length; k++) fields[k] = exits.loadOutput(k, outerFields[k].type);
        List<Object> arguments = new ArrayList<>();
        for (Object argument : given.operands.places) if (argument != null) arguments.add(argument);
        here.setState(new AbstractState(new LocalsAndStack(0, 2), given.heap.copy(), fields, given.hasStored));
        for (Edge edge : walker.walk(method, arguments.toArray())) {
            here.resume(edge);
            exits.storeFields();
            int word = exchangeChanges(method, entry, given.heap);
            if (object != null) {
                for (Value part : object.takeApart(here.state().operands.pop()))
                    exits.storeOutput(checked(word++, method), part);
            }
            here.b()
                    .ret(
                            result == Type.VOID
                                    ? new Value[0]
                                    : new Value[] {here.state().operands.popValue()});
        }
    }

    /** In the callee, given what the objects held on entry, hands out what changed. In the caller, takes it. Gives the first output word that is still free. */
    private int exchangeChanges(MethodBody method, StateMerge entry, @Nullable VirtualHeap atEntry) {
        Set<Long> changed = findings.subjectsIn(method, CHANGED_ARGUMENT);
        int word = here.state().fields.length;
        long ordinal = 0;
        for (Virtual object : entry.objects) {
            Object[] contents = here.state().heap.get(object).clone();
            for (int index = 0; index < contents.length; index++, ordinal++) {
                if (atEntry != null && contents[index] != atEntry.get(object)[index]) {
                    if (!(contents[index] instanceof Value)) throw cannotReturn("a reference", method);
                    if (changed.add(ordinal)) findings.markStale();
                }
                if (!changed.contains(ordinal) || !(contents[index] instanceof Value value)) continue;
                if (atEntry != null) exits.storeOutput(checked(word++, method), value);
                else contents[index] = exits.loadOutput(checked(word++, method), value.type);
            }
            here.state().heap.put(object, contents);
        }
        return word;
    }

    private static int checked(int word, MethodBody method) {
        if (word < Frame.MAX_OUTPUTS - 1) return word;
        throw cannotReturn("more than " + Frame.MAX_OUTPUTS + " values", method);
    }

    private static Refusal cannotReturn(String what, MethodBody method) {
        return Refusal.ofKernel(
                "recursion of " + method.title() + ", which changes " + what + " in its arguments",
                "Keep that state in primitive arrays.");
    }
}
