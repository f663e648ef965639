package dev.culebra.translate.exit;

import dev.culebra.binding.MadeBuffers;
import dev.culebra.binding.PathStep;
import dev.culebra.binding.Recipe;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.NativeOnly;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Op;
import dev.culebra.ir.Table;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.AbstractState;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.BufferPart;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.PathTable;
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
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.StreamUse;
import dev.culebra.translate.state.VirtualObjects;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Writes the {@link Recipe}s of one exit, and collects the words that it must hand out. */
final class RecipeBuilder {
    /** The parts of the walk that recipes are written from. */
    record Parts(
            CurrentPoint here,
            PathTable paths,
            VirtualObjects virtuals,
            ArrayMemory arrayMemory,
            MemberAccess memberAccess,
            Library library) {}

    /** Each word is a value that the code must keep until the exit. */
    private static final int MAX_WORDS = Frame.MAX_OUTPUTS / 4;

    private static final Recipe[] NONE = {};

    private final List<Value> words = new ArrayList<>();
    private final Map<Value, Integer> wordNumbers = new HashMap<>();
    private final List<Recipe.OnStack> stackArrays = new ArrayList<>();
    /** An object's recipe is null while it is being written. */
    private final Map<Ref, @Nullable Recipe> objects = new HashMap<>();
    /** The first object of each class that was met. */
    private final Map<Class<?>, Virtual> firstOfClass = new HashMap<>();

    private final CurrentPoint here;
    private final PathTable paths;
    private final VirtualObjects virtuals;
    private final ArrayMemory arrayMemory;
    private final MemberAccess memberAccess;
    private final Library library;
    private final boolean mayRestart;
    private final Value[] firstWords;
    private AbstractState state;
    private boolean areArraysBlank;
    private boolean isStateMoot;
    private boolean isResult;
    private @Nullable Virtual culprit;

    /**
     * @param mayRestart whether the exit is worth walking the kernel again, in a way that makes it slower
     * @param firstWords what the exit hands out straight after the fields
     */
    RecipeBuilder(Parts parts, boolean mayRestart, Value[] firstWords) {
        here = parts.here;
        paths = parts.paths;
        virtuals = parts.virtuals;
        arrayMemory = parts.arrayMemory;
        memberAccess = parts.memberAccess;
        library = parts.library;
        this.mayRestart = mayRestart;
        this.firstWords = firstWords;
        state = here.state();
    }

    /** Chooses the state whose fields and objects Java gets. This comes before any recipe. */
    void describe(AbstractState handedOut) {
        state = handedOut;
        Collections.addAll(words, state.fields);
        Collections.addAll(words, firstWords);
    }

    /** Says that only the lengths of the kernel's own arrays matter. */
    void leaveArraysBlank() {
        areArraysBlank = true;
    }

    /** Says that the objects are for a call of the JDK that throws whatever state a stream, a generator or a mark is in. */
    void ignoreStates() {
        isStateMoot = true;
    }

    /** Tells whether some recipe is for the result of {@code toCharArray}. */
    boolean hasChars() {
        for (Ref object : objects.keySet()) if (object instanceof Chars) return true;
        return false;
    }

    Value[] words() {
        return words.toArray(new Value[0]);
    }

    int ownWords() {
        return words.size() - state.fields.length;
    }

    List<Recipe.OnStack> stackArrays() {
        return List.copyOf(stackArrays);
    }

    /** Gives the object that Java could not make, if that is why a recipe was refused. */
    @Nullable
    Virtual culprit() {
        return culprit;
    }

    Recipe result(Ref result) {
        isResult = true;
        return of(result, Object.class);
    }

    /** Writes the recipe of a value of some primitive type, or of a reference. */
    Recipe of(Object value, Class<?> type) {
        if (value instanceof Value primitive) return word(primitive, type);
        if (value instanceof Bound bound) return atPath(bound);
        if (value instanceof Row row) return inSlot(row);
        if (value instanceof Staged staged) return new Recipe.StagedAt(staged.set, word(staged.position, int.class));
        if (value instanceof Choice choice) {
            return new Recipe.OneOf(word(choice.selector, int.class), all(choice.options, Object.class));
        }
        if (value instanceof Chars chars)
            return areArraysBlank ? blank(char[].class, arrayMemory.lengthOf(chars)) : chars(chars);
        if (value instanceof Grid grid)
            return areArraysBlank ? blank(grid.type, arrayMemory.lengthOf(grid)) : grid(grid);
        if (value instanceof Local local) return areArraysBlank ? blank(local.type, local.length) : inMemory(local);
        if (!(value instanceof Virtual object)) return new Recipe.Constant(null);
        Recipe recipe = once(object);
        if (recipe instanceof Recipe.Iteration iterator) iterator.mustBeOwn = true;
        return recipe;
    }

    /** Writes the recipe of a list's iterator, for a place from which it is only asked for elements. */
    Recipe ofLoopIterator(Virtual iterator) {
        return once(iterator);
    }

    private Recipe once(Virtual object) {
        try {
            if (!objects.containsKey(object)) {
                objects.put(object, null);
                objects.put(object, identified(object));
            }
            Recipe recipe = objects.get(object);
            if (recipe == null) throw escapes("a cycle of objects");
            return recipe;
        } catch (Refusal refusal) {
            if (culprit == null) culprit = object;
            throw refusal;
        }
    }

    private void requireRestart(String what) {
        if (!mayRestart) throw escapes(what);
    }

    private Recipe blank(Class<?> type, Value length) {
        return new Recipe.NewArray(type.getComponentType(), word(length, int.class), NONE);
    }

    /** Nothing has written the array, so Java can make it now. Two of them might be one array, which nothing records. */
    private Recipe chars(Chars chars) {
        for (Ref other : objects.keySet()) {
            if (!(other instanceof Chars) || other == chars) continue;
            requireRestart("two results of toCharArray");
            throw arrayMemory.restartWithoutViewingChars();
        }
        MethodHandle copier = MemberAccess.publicMethod(String.class, "toCharArray", char[].class);
        objects.putIfAbsent(chars, new Recipe.Factory(copier, new Recipe[] {of(chars.string, Object.class)}));
        return Objects.requireNonNull(objects.get(chars));
    }

    private Recipe grid(Grid grid) {
        Recipe[] lengths = all(grid.lengths.toArray(), int.class);
        return new Recipe.InGrid(of(grid.flat, Object.class), lengths, grid.depth, word(grid.position, int.class));
    }

    private Recipe inSlot(Row row) {
        if (!Ref.isDisguised(row)) return new Recipe.InSlot(word(row.slot, int.class));
        if (areArraysBlank) return blank(row.type, arrayMemory.lengthOf(row));
        if (!arrayMemory.areLocalsShown()) {
            requireRestart("a boolean[]");
            throw arrayMemory.restartShowingLocals();
        }
        return new Recipe.Booleans(new Recipe.InSlot(word(row.slot, int.class)));
    }

    private Recipe atPath(Bound bound) {
        return new Recipe.AtPath(paths.pathOf(bound).id);
    }

    /**
     * A merge treats immutable objects as values, so that what it gives may be a copy of an object from outside, or of
     * any other of its class. Where Java could tell, the kernel is walked again with what it takes to know.
     */
    private void requireIdentity(Virtual object) {
        if (object.identity == Identity.MAY_BE_BOUND) {
            requireRestart("an object that may be one from outside");
            throw virtuals.restartKeepingIdentity(object.type);
        }
        Virtual first = firstOfClass.putIfAbsent(object.type, object);
        boolean mayBeTwin = first != null && (first.identity != Identity.EXACT || object.identity != Identity.EXACT);
        if (mayBeTwin && !virtuals.isNumbered(object.type)) {
            requireRestart("an object that may have two names");
            throw virtuals.restartNumbering(object.type);
        }
    }

    /** A result is better made by Java in the first place than copied at the end. */
    private Recipe inMemory(Local array) {
        Class<?> element = array.type.getComponentType();
        if (array.age == Local.TABLE) return ofTable(array);
        if (isResult && !arrayMemory.areLocalsShown()) throw arrayMemory.restartShowingLocals();
        stackArrays.add(new Recipe.OnStack(element, numberOf(array.address), numberOf(array.length)));
        return stackArrays.getLast();
    }

    /** Nothing writes a table, or compares it with another array, so a copy will do. */
    private Recipe ofTable(Local array) {
        if (array.address.op != Op.TABLE) throw escapes("one of several constant tables");
        Class<?> element = array.type.getComponentType();
        Table table = array.address.table();
        Object copy = Array.newInstance(element, table.length());
        for (int k = 0; k < table.length(); k++) Array.set(copy, k, Primitives.box(element, table.get(k)));
        return new Recipe.Constant(copy);
    }

    private Recipe[] elementsOf(Virtual array, Object[] contents) {
        try {
            return all(contents, array.type.getComponentType());
        } catch (Refusal tooMany) {
            if (!mayRestart || !Primitives.isArray(array.type) || arrayMemory.mustBeInMemory(array.site)) throw tooMany;
            arrayMemory.moveToMemory(array);
            throw new Restart();
        }
    }

    private Recipe[] all(Object[] values, Class<?> type) {
        Recipe[] recipes = new Recipe[values.length];
        for (int k = 0; k < recipes.length; k++) recipes[k] = of(values[k], type);
        return recipes;
    }

    private Recipe word(Value value, Class<?> type) {
        if (value.isConstant()) return new Recipe.Constant(Primitives.box(type, value.imm));
        return new Recipe.Word(type, numberOf(value));
    }

    private int numberOf(Value value) {
        Integer known = wordNumbers.get(value);
        if (known != null) return known;
        if (words.size() == MAX_WORDS) throw escapes("more than " + MAX_WORDS + " values");
        wordNumbers.put(value, words.size());
        words.add(value);
        return words.size() - 1;
    }

    private Recipe identified(Virtual object) {
        if (!areArraysBlank) requireIdentity(object);
        Object[] contents = state.heap.get(object);
        if (!virtuals.isNumbered(object)) return object(object, contents);
        Recipe recipe = object(object, Arrays.copyOf(contents, contents.length - 1));
        return new Recipe.Numbered(of(contents[contents.length - 1], long.class), recipe);
    }

    private Recipe[] arguments(Bytecode call, Object[] arguments) {
        Recipe[] recipes = new Recipe[arguments.length];
        for (int k = 0; k < recipes.length; k++) {
            char letter = call.parameters.charAt(k);
            recipes[k] = of(arguments[k], letter == 'L' ? Object.class : Primitives.named(letter));
        }
        return recipes;
    }

    private Recipe object(Virtual object, Object[] contents) {
        Class<?> type = object.type;
        Class<?> primitive = Primitives.unboxed(type);
        if (primitive != null) return of(contents[0], primitive);
        if (object.shape instanceof Bytecode text) return new Recipe.Text(text, arguments(text, contents));
        if (object.shape instanceof Lambdas.LambdaShape lambda) return lambda(lambda, contents);
        if (object.shape instanceof Bound whole) {
            MethodHandle slicer = MemberAccess.publicMethod(
                    MemorySegment.class, "asSlice", MemorySegment.class, long.class, long.class);
            return new Recipe.Factory(
                    slicer, new Recipe[] {atPath(whole), of(contents[0], long.class), of(contents[1], long.class)});
        }
        if (Ref.isListIterator(object)) {
            return new Recipe.Iteration(of(contents[0], Object.class), of(contents[1], int.class));
        }
        JdkRecipes jdk = new JdkRecipes(this, type, contents);
        Recipe any = isStateMoot ? jdk.any() : null;
        if (any != null) return any;
        if (Ref.isMadeBuffer(object)) return buffer(type, contents);
        if (Ref.isStream(object) && StreamUse.USED.holdsFor(contents)) return jdk.usedStream();
        if (isOfStream(object)) {
            throw new Refusal(
                    "a stream that Java would have to see", "End it inside the kernel, with sum or toArray, say.");
        }
        // A range that the kernel made has only its bounds.
        if (type.getName().equals("dev.culebra.Range")) throw escapes("a Range");
        paths.hold(type);
        if (type.isArray()) {
            Class<?> element = type.getComponentType();
            Recipe[] elements = areArraysBlank ? NONE : elementsOf(object, contents);
            return new Recipe.NewArray(element, new Recipe.Constant(contents.length), elements);
        }
        List<FieldInfo> layout = FieldInfo.layoutOf(type);
        if (Classes.isJdk(type) && !type.isRecord() && !layout.isEmpty()) {
            Recipe known = jdk.exact();
            if (known != null) return known;
            if (type != DoubleSummaryStatistics.class) throw escapes("a " + Classes.nameOf(type));
            throw new Refusal(
                    "a DoubleSummaryStatistics that Java would have to see",
                    "Call its getters inside the kernel, and hand out those numbers.");
        }
        Recipe[] fields = new Recipe[contents.length];
        for (int k = 0; k < fields.length; k++) fields[k] = of(contents[k], layout.get(k).type);
        if (type.isRecord()) return new Recipe.Factory(constructorOf(object), fields);
        MethodHandle[] setters = new MethodHandle[fields.length];
        for (int k = 0; k < setters.length; k++) setters[k] = memberAccess.setter(layout.get(k));
        return new Recipe.NewObject(MemberAccess.allocatorOf(type), setters, fields);
    }

    private Recipe buffer(Class<?> type, Object[] parts) {
        int count = BufferPart.MAY_HAVE_MARK.ordinal();
        if (!isStateMoot && !((Value) parts[count]).isConstant(0)) throw escapes("a duplicate of a buffer");
        Recipe[] arguments = new Recipe[1 + count];
        arguments[0] = new Recipe.Constant(type);
        for (int k = 0; k < count; k++) arguments[1 + k] = of(parts[k], int.class);
        return new Recipe.Factory(PathStep.handleOf(MadeBuffers.class, "make"), arguments);
    }

    /** Tells whether it is a stream, or a part of one that only the JDK's own stream can replace. */
    static boolean isOfStream(Virtual object) {
        return Ref.isStream(object) || NativeOnly.class.isAssignableFrom(object.type);
    }

    private Recipe lambda(Lambdas.LambdaShape lambda, Object[] captures) {
        if (!memberAccess.isOpen(lambda.home)) throw escapes("a lambda");
        paths.hold(lambda.home);
        return new Recipe.Lambda(lambda, memberAccess, arguments(Objects.requireNonNull(lambda.site), captures));
    }

    /** A record can only be made by running its constructor again. */
    private MethodHandle constructorOf(Virtual record) {
        String name = "a " + Classes.nameOf(record.type);
        if (here.isConstructing(record)) throw escapes(name + " under construction");
        if (!RecordConstructors.isRepeatable(record.type, library)) {
            throw escapes(name + ", whose constructor computes or reads what can change,");
        }
        return memberAccess.link(RecordConstructors.callOf(record.type), record.type);
    }

    private static Refusal escapes(String what) {
        return new Refusal(
                what + " that Java would have to see",
                "Make it before the kernel, or keep it from being stored, returned or used where the kernel needs Java.");
    }
}
