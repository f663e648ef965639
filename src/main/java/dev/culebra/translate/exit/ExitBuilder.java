package dev.culebra.translate.exit;

import dev.culebra.binding.CastMessage;
import dev.culebra.binding.Exit;
import dev.culebra.binding.Recipe;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Refusal;
import dev.culebra.classfile.Snippets;
import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Op;
import dev.culebra.ir.Region;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.DryRun;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.OutsideValues;
import dev.culebra.translate.state.PathEnded;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.VirtualObjects;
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
public final class ExitBuilder implements CurrentPoint.Rewindable {
    private final List<Exit> all = new ArrayList<>();
    /** Why each path that only Java can take was given up, in order. */
    private final List<Refusal> causes = new ArrayList<>();

    /** Exits that many checks share. */
    private final Map<Object, Integer> numbers = new HashMap<>();
    /** What a redo hands out: nothing, or the fields, index and state at the start of the iteration. */
    private Value[] restart = {};

    private final CurrentPoint here;
    private final MemberAccess memberAccess;
    private final Library library;
    private final PathTable paths;
    private final VirtualObjects virtuals;
    private final OutsideValues outside;
    private final ArrayMemory arrayMemory;
    private final DryRun dryRun;

    public ExitBuilder(
            CurrentPoint here,
            MemberAccess memberAccess,
            Library library,
            PathTable paths,
            VirtualObjects virtuals,
            OutsideValues outside,
            ArrayMemory arrayMemory,
            DryRun dryRun) {
        this.here = here;
        this.memberAccess = memberAccess;
        this.library = library;
        this.paths = paths;
        this.virtuals = virtuals;
        this.outside = outside;
        this.arrayMemory = arrayMemory;
        this.dryRun = dryRun;
    }

    public List<Exit> all() {
        return List.copyOf(all);
    }

    /** Gives the reason why the latest path that only Java can take was given up, if there is one. */
    public @Nullable Refusal lastCause() {
        return causes.isEmpty() ? null : causes.getLast();
    }

    @Override
    public int mark() {
        return causes.size();
    }

    @Override
    public void rewind(int mark) {
        causes.subList(mark, causes.size()).clear();
    }

    public void startIteration(Object[] indexAndState) {
        List<Value> words = new ArrayList<>(List.of(here.state().fields));
        for (Object value : indexAndState) words.add((Value) value);
        restart = words.toArray(new Value[0]);
        here.state().hasStored = false;
    }

    /** Whether a redo starts an iteration again, not the call. */
    public boolean redoesIterations() {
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

    public int fetch() {
        return shared(Exit.Fetch.class, new Exit.Fetch(null));
    }

    /** The exit at which Java makes an array of these. */
    public int allocation(Class<?> element) {
        return shared(element, new Exit.Fetch(element));
    }

    private void check(Value condition, int exit, Value[] words) {
        here.b().check(condition, exit, words);
        if (!here.b().isOpen()) throw new PathEnded();
    }

    // What only Java can do

    /** Ends the path. */
    public void giveUp(Refusal cause) {
        if (here.isDry()) throw dryRun.stopAt(cause);
        here.b().exit(redoFor(cause), restart);
        causes.add(cause);
    }

    /** A kernel with no native way through may gain one when an awaited class is ready, so that cause comes first. */
    public Refusal mostHopeful(Refusal last) {
        for (Exit exit : all) {
            Refusal cause = exit instanceof Exit.Redo redo ? redo.cause() : null;
            if (cause != null && cause.awaited() != null) return cause;
        }
        return last;
    }

    private boolean cannotFail(Value condition) {
        if (here.isDry()) dryRun.require(condition);
        return here.isDry() || here.b().settled(condition).isConstant(1);
    }

    public void giveUpUnless(Value condition, Refusal cause) {
        if (cannotFail(condition)) return;
        if (here.b().settled(condition).isConstant(0)) throw cause;
        check(condition, redoFor(cause.at(here.frame().position())), restart);
    }

    private int redoFor(Refusal cause) {
        if (!here.state().hasStored) return add(new Exit.Redo(redoesIterations(), cause));
        throw cause.forKernel(here.isInRecursion() ? ", in a recursive method" : ", after a store");
    }

    // Exceptions

    /** Deals with a check unless it needs a recipe: it cannot fail, or Java can redo. Null is any exception. */
    private boolean isHandled(Value condition, @Nullable Class<?> thrown, BitSet instructions) {
        if (cannotFail(condition)) return true;
        if (here.frame().isCaught(thrown, instructions)) {
            String what = thrown == null ? "an exception" : "the " + thrown.getSimpleName();
            giveUpUnless(
                    condition,
                    new Refusal(
                            what + " that the kernel's own catch or finally would handle",
                            "Test for the condition, or put the try around the whole call."));
            return true;
        }
        if (here.state().hasStored) return false;
        check(condition, shared(Exit.Redo.class, new Exit.Redo(redoesIterations(), null)), restart);
        return true;
    }

    private boolean isHandled(Value condition, @Nullable Class<?> thrown) {
        return isHandled(condition, thrown, new BitSet());
    }

    private void checkImplicit(Value condition, Recipe.Implicit.Kind kind, Value... details) {
        if (isHandled(condition, kind.type)) return;
        List<Value> words = new ArrayList<>(List.of(here.state().fields));
        words.addAll(List.of(details));
        int exit = shared(kind, new Exit.Throw(new Recipe.Implicit(kind, here.state().fields.length, "")));
        check(condition, exit, words.toArray(new Value[0]));
    }

    /** Gives what {@link OutsideValues#decided} does, and leaves where the reference is null. */
    public Ref nonNull(Ref ref) {
        Ref known = outside.decided(ref);
        Builder b = here.b();
        if (known == Ref.NULL) checkImplicit(b.bool(false), Recipe.Implicit.Kind.NULL);
        if (known instanceof Row row && row.mayBeNull) {
            checkImplicit(b.op(Op.NOT, b.op(Op.LT, b.emit(Op.SIZE, Type.I64, row.slot), 0)), Recipe.Implicit.Kind.NULL);
        }
        return known;
    }

    public void checkDivisor(Value divisor) {
        checkImplicit(here.b().op(Op.NE, divisor, 0), Recipe.Implicit.Kind.DIVISION);
    }

    public void checkIndex(Value index, Value length) {
        Value isInside = length.isConstant(0) ? here.b().bool(false) : here.b().op(Op.BELOW, index, length);
        boolean isNegative = index.isConstant() && index.imm < 0;
        checkImplicit(isNegative ? here.b().bool(false) : isInside, Recipe.Implicit.Kind.INDEX, index, length);
    }

    public void checkLength(Value length) {
        checkImplicit(here.b().op(Op.LE, here.b().i32(0), length), Recipe.Implicit.Kind.LENGTH, length);
    }

    public void checkAllocated(Value condition) {
        // A dry run makes no array, and takes it that the heap has room.
        if (!here.isDry()) checkImplicit(condition, Recipe.Implicit.Kind.MEMORY);
    }

    public void checkCast(Value condition, Class<?> actual, Class<?> wanted) {
        if (isHandled(condition, ClassCastException.class)) return;
        Recipe recipe = new Recipe.Implicit(Recipe.Implicit.Kind.CAST, 0, CastMessage.of(actual, wanted));
        check(condition, add(new Exit.Throw(recipe)), here.state().fields.clone());
    }

    /** Ends the path. A redo would not do: Java has lost the initialiser's own error. */
    void failToInitialise(Class<?> type, Recipe failure) {
        if (here.frame().isCaught(null, new BitSet())) {
            throw new Refusal("a use of " + Classes.nameOf(type) + ", whose static initialiser fails", "Mend it.");
        }
        paths.hold(type);
        check(here.b().bool(false), add(new Exit.Throw(failure)), here.state().fields.clone());
    }

    /** Unless the condition holds, this call of a JDK method throws; Java makes it to get the exception. */
    public void replayUnless(Value condition, Bytecode call, Object[] arguments) {
        if (isHandled(condition, null)) return;
        RecipeBuilder recipes = newRecipes();
        check(condition, add(new Exit.Throw(recipes.replay(call, arguments))), recipes.words());
    }

    /** Unless the condition holds, control goes to a block that is sure to throw. */
    public void throwsUnless(Value condition, int place) {
        BitSet tail = here.frame().method.reachableFrom(place);
        if (isHandled(condition, null, tail)) return;
        RecipeBuilder recipes = newRecipes();
        InlinedCall entry = replayable();
        Recipe recipe;
        try {
            recipe = entry != null && entry.call != null
                    ? recipes.replay(entry.call, entry.arguments)
                    : recipes.tail(here.frame().method, place, tail);
        } catch (Refusal refusal) {
            throw refusal.stopsKernel() ? refusal : refusal.forKernel(", in a throw after a store");
        }
        check(condition, add(new Exit.Throw(recipe)), recipes.words());
    }

    /** Ends the path. */
    public void throwsAt(int place) {
        try {
            throwsUnless(here.b().bool(false), place);
        } catch (PathEnded expected) {
            // No condition could have kept it open.
        } catch (Refusal refusal) {
            if (refusal.stopsKernel()) throw refusal;
            giveUp(refusal.at(here.frame().position()));
        }
    }

    /** The call by which user code came into the JDK or a substitute, if making it again would only throw. */
    private @Nullable InlinedCall replayable() {
        InlinedCall entry = here.frame();
        boolean isSubstitute = isSubstitute(entry.method);
        if (!isSubstitute && !Classes.isJdk(entry.method.owner)) return null;
        while (entry.caller != null && isAlike(entry.caller.method, isSubstitute)) entry = entry.caller;
        boolean isPure =
                entry.call != null && entry.call.opcode == Opcodes.INVOKESTATIC && !entry.call.parameters.contains("L");
        boolean isPublic = Modifier.isPublic(entry.method.access & entry.method.owner.getModifiers());
        return isSubstitute || (isPure && isPublic) ? entry : null;
    }

    private static boolean isSubstitute(MethodBody method) {
        return Snippets.class.isAssignableFrom(method.owner) && !method.owner.isMemberClass();
    }

    private RecipeBuilder newRecipes() {
        return new RecipeBuilder(here, paths, virtuals, arrayMemory, memberAccess, library);
    }

    private static boolean isAlike(MethodBody method, boolean isSubstitute) {
        return isSubstitute ? isSubstitute(method) : Classes.isJdk(method.owner) && !method.isHidden();
    }

    // Returning

    public void returnObject(Ref result) {
        RecipeBuilder recipes = newRecipes();
        here.b().returnBy(add(new Exit.Return(recipes.result(result))), recipes.words());
    }

    public void storeOutput(int word, Value value) {
        here.b().store(accessOf(value.type), here.b().emit(Op.FRAME, Type.I64), here.b().i32(Frame.output(word)), value);
    }

    public Value loadOutput(int word, Type type) {
        return here.b().load(accessOf(type), here.b().emit(Op.FRAME, Type.I64), here.b().i32(Frame.output(word)));
    }

    public void storeFields() {
        for (int k = 0; k < here.state().fields.length; k++) storeOutput(k, here.state().fields[k]);
    }

    private static Access accessOf(Type type) {
        return new Access(Element.of(type.kind), Region.PRIVATE, Long.BYTES, 0);
    }
}
