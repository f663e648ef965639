package dev.culebra.bytecode;

import dev.culebra.bytecode.MethodBody.Handler;
import dev.culebra.ir.Access;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.Opcodes;

/**
 * The ways out of native code. Before the first store, any trouble has one answer: Java redoes the call or the
 * iteration. After it only an exception may leave, with a {@link Recipe} for making it, and only if the kernel would
 * not catch it. A check that can never pass ends the path.
 */
final class Exits {
    final List<Exit> all = new ArrayList<>();
    /** Why the latest path that only Java can take was given up. */
    @Nullable
    Refusal lastCause;

    private final Walk w;
    /** Exits that many checks share. */
    private final Map<Object, Integer> numbers = new HashMap<>();
    /** What a redo hands out: nothing, or the fields, index and state at the start of the iteration. */
    private Value[] restart = {};

    Exits(Walk w) {
        this.w = w;
    }

    void startIteration(Object[] indexAndState) {
        List<Value> words = new ArrayList<>(List.of(w.state.fields));
        for (Object value : indexAndState) words.add((Value) value);
        restart = words.toArray(new Value[0]);
        w.state.hasStored = false;
    }

    /** Whether a redo starts an iteration again, not the call. */
    boolean redoesIterations() {
        return restart.length > 0;
    }

    private int add(Exit exit) {
        all.add(exit);
        return all.size() - 1;
    }

    private int shared(Object key, Exit exit) {
        Integer known = numbers.get(key);
        if (known != null) return known;
        numbers.put(key, all.size());
        return add(exit);
    }

    int fetch() {
        return shared(Exit.Fetch.class, new Exit.Fetch(null));
    }

    /** The exit at which Java makes an array of these. */
    int allocation(Class<?> element) {
        return shared(element, new Exit.Fetch(element));
    }

    private void check(Value condition, int exit, Value[] words) {
        w.b.check(condition, exit, words);
        if (!w.b.isOpen()) throw new Walk.PathEnded();
    }

    // What only Java can do

    /** Ends the path. */
    void giveUp(Refusal cause) {
        if (w.dryRun != null) throw w.dryRun.stopAt(cause);
        w.b.exit(redoFor(cause), restart);
        lastCause = cause;
    }

    /** A kernel with no native way through may gain one when an awaited class is ready, so that cause comes first. */
    Refusal mostHopeful(Refusal last) {
        for (Exit exit : all) {
            Refusal cause = exit instanceof Exit.Redo redo ? redo.cause() : null;
            if (cause != null && cause.awaited != null) return cause;
        }
        return last;
    }

    private boolean cannotFail(Value condition) {
        if (w.dryRun != null) w.dryRun.require(condition);
        return w.dryRun != null || w.b.settled(condition).isConstant(1);
    }

    void giveUpUnless(Value condition, Refusal cause) {
        if (cannotFail(condition)) return;
        if (w.b.settled(condition).isConstant(0)) throw cause;
        check(condition, redoFor(cause.at(w.activation.position())), restart);
    }

    private int redoFor(Refusal cause) {
        if (!w.state.hasStored) return add(new Exit.Redo(redoesIterations(), cause));
        throw cause.forKernel(w.recursion.isInside() ? ", in a recursive method" : ", after a store");
    }

    // Exceptions

    /** Deals with a check unless it needs a recipe: it cannot fail, or Java can redo. Null is any exception. */
    private boolean isHandled(Value condition, @Nullable Class<?> thrown, BitSet instructions) {
        if (cannotFail(condition)) return true;
        if (isCaught(thrown, instructions)) {
            String what = thrown == null ? "an exception" : "the " + thrown.getSimpleName();
            giveUpUnless(
                    condition,
                    new Refusal(
                            what + " that the kernel's own catch or finally would handle",
                            "Test for the condition, or put the try around the whole call."));
            return true;
        }
        if (w.state.hasStored) return false;
        check(condition, shared(Exit.Redo.class, new Exit.Redo(redoesIterations(), null)), restart);
        return true;
    }

    private boolean isHandled(Value condition, @Nullable Class<?> thrown) {
        return isHandled(condition, thrown, new BitSet());
    }

    /** Thrown at the current instruction, or at one of these others in its method. */
    boolean isCaught(@Nullable Class<?> thrown, BitSet instructions) {
        for (Activation a = w.activation; a != null; a = a.caller) {
            for (Handler handler : a.method.handlers) {
                int other = a == w.activation ? instructions.nextSetBit(handler.start()) : -1;
                boolean covers = other >= 0 && other < handler.end();
                covers |= handler.start() <= a.index && a.index < handler.end();
                if (covers && (thrown == null || isNamed(thrown, handler.type().replace('/', '.')))) return true;
            }
        }
        return false;
    }

    private static boolean isNamed(Class<?> thrown, String superclass) {
        for (Class<?> type = thrown; type != null; type = type.getSuperclass()) {
            if (type.getName().equals(superclass)) return true;
        }
        return false;
    }

    private void checkImplicit(Value condition, Recipe.Implicit.Kind kind, Value... details) {
        if (isHandled(condition, kind.type)) return;
        List<Value> words = new ArrayList<>(List.of(w.state.fields));
        words.addAll(List.of(details));
        int exit = shared(kind, new Exit.Throw(new Recipe.Implicit(kind, w.state.fields.length, "")));
        check(condition, exit, words.toArray(new Value[0]));
    }

    void checkNotNull(Value condition) {
        checkImplicit(condition, Recipe.Implicit.Kind.NULL);
    }

    void checkDivisor(Value divisor) {
        checkImplicit(w.b.op(Op.NE, divisor, 0), Recipe.Implicit.Kind.DIVISION);
    }

    void checkIndex(Value index, Value length) {
        Value isInside = length.isConstant(0) ? w.b.bool(false) : w.b.op(Op.BELOW, index, length);
        boolean isNegative = index.isConstant() && index.imm < 0;
        checkImplicit(isNegative ? w.b.bool(false) : isInside, Recipe.Implicit.Kind.INDEX, index, length);
    }

    void checkLength(Value length) {
        checkImplicit(w.b.op(Op.LE, w.b.i32(0), length), Recipe.Implicit.Kind.LENGTH, length);
    }

    void checkAllocated(Value condition) {
        // A dry run makes no array, and takes it that the heap has room.
        if (w.dryRun == null) checkImplicit(condition, Recipe.Implicit.Kind.MEMORY);
    }

    void checkCast(Value condition, Class<?> actual, Class<?> wanted) {
        if (isHandled(condition, ClassCastException.class)) return;
        Recipe recipe = new Recipe.Implicit(Recipe.Implicit.Kind.CAST, 0, CastMessage.of(actual, wanted));
        check(condition, add(new Exit.Throw(recipe)), w.state.fields.clone());
    }

    /** Ends the path. A redo would not do: Java has lost the initialiser's own error. */
    void failToInitialise(Class<?> type, Recipe failure) {
        if (isCaught(null, new BitSet())) {
            throw new Refusal("a use of " + Classes.nameOf(type) + ", whose static initialiser fails", "Mend it.");
        }
        w.paths.hold(type);
        check(w.b.bool(false), add(new Exit.Throw(failure)), w.state.fields.clone());
    }

    /** Unless the condition holds, this call of a JDK method throws; Java makes it to get the exception. */
    void replayUnless(Value condition, Instruction call, Object[] arguments) {
        if (isHandled(condition, null)) return;
        Recipes recipes = new Recipes(w);
        check(condition, add(new Exit.Throw(recipes.replay(call, arguments))), recipes.words());
    }

    /** Unless the condition holds, control goes to a block that is sure to throw. */
    void throwsUnless(Value condition, int place) {
        BitSet tail = Tail.instructionsOf(w.activation.method, place);
        if (isHandled(condition, null, tail)) return;
        Recipes recipes = new Recipes(w);
        Activation entry = replayable();
        Recipe recipe;
        try {
            recipe = entry != null && entry.call != null
                    ? recipes.replay(entry.call, entry.arguments)
                    : recipes.tail(w.activation.method, place, tail);
        } catch (Refusal refusal) {
            throw refusal.stopsKernel ? refusal : refusal.forKernel(", in a throw after a store");
        }
        check(condition, add(new Exit.Throw(recipe)), recipes.words());
    }

    /** Ends the path. */
    void throwsAt(int place) {
        try {
            throwsUnless(w.b.bool(false), place);
        } catch (Walk.PathEnded expected) {
            // No condition could have kept it open.
        } catch (Refusal refusal) {
            if (refusal.stopsKernel) throw refusal;
            giveUp(refusal.at(w.activation.position()));
        }
    }

    /** The call by which user code came into the JDK or a substitute, if making it again would only throw. */
    private @Nullable Activation replayable() {
        Activation entry = w.activation;
        boolean isSubstitute = entry.method.owner == Substitutes.class;
        if (!isSubstitute && !Classes.isJdk(entry.method.owner)) return null;
        while (entry.caller != null && isAlike(entry.caller.method, isSubstitute)) entry = entry.caller;
        boolean isPure =
                entry.call != null && entry.call.opcode == Opcodes.INVOKESTATIC && !entry.call.parameters.contains("L");
        boolean isPublic = Modifier.isPublic(entry.method.access & entry.method.owner.getModifiers());
        return isSubstitute || (isPure && isPublic) ? entry : null;
    }

    private static boolean isAlike(MethodBody method, boolean isSubstitute) {
        return isSubstitute ? method.owner == Substitutes.class : Classes.isJdk(method.owner) && !method.isHidden();
    }

    // Returning

    void returnObject(Ref result) {
        Recipes recipes = new Recipes(w);
        w.b.returnBy(add(new Exit.Return(recipes.result(result))), recipes.words());
    }

    void storeOutput(int word, Value value) {
        w.b.store(accessOf(value.type), w.b.emit(Op.FRAME, Type.I64), w.b.i32(Frame.output(word)), value);
    }

    Value loadOutput(int word, Type type) {
        return w.b.load(accessOf(type), w.b.emit(Op.FRAME, Type.I64), w.b.i32(Frame.output(word)));
    }

    void storeFields() {
        for (int k = 0; k < w.state.fields.length; k++) storeOutput(k, w.state.fields[k]);
    }

    private static Access accessOf(Type type) {
        return new Access(Element.of(type.kind), Region.PRIVATE, Long.BYTES, 0);
    }
}
