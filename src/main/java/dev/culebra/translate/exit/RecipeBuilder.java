package dev.culebra.translate.exit;

import dev.culebra.binding.Recipe;
import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.state.ArrayMemory;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Library;
import dev.culebra.translate.state.LocalsAndStack;
import dev.culebra.translate.state.PathTable;
import dev.culebra.translate.state.Ref;
import dev.culebra.translate.state.Ref.Bound;
import dev.culebra.translate.state.Ref.Choice;
import dev.culebra.translate.state.Ref.Local;
import dev.culebra.translate.state.Ref.Row;
import dev.culebra.translate.state.Ref.Slice;
import dev.culebra.translate.state.Ref.Staged;
import dev.culebra.translate.state.Ref.Virtual;
import dev.culebra.translate.state.Ref.Virtual.Identity;
import dev.culebra.translate.state.Restart;
import dev.culebra.translate.state.VirtualObjects;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Writes the {@link Recipe} of one exit from the current state, and collects the words that it must hand out. */
final class RecipeBuilder {
    private enum Purpose {
        MESSAGE,
        /** Only the lengths of arrays matter. */
        REPLAY,
        RESULT
    }

    private static final Recipe[] NONE = {};
    private static final List<Class<?>> OPTIONALS =
            List.of(Optional.class, OptionalInt.class, OptionalLong.class, OptionalDouble.class);

    private final List<Value> words;
    /** Null while an object's own recipe is being written. */
    private final Map<Ref, @Nullable Recipe> objects = new HashMap<>();

    /** The first object of each class that was met. */
    private final Map<Class<?>, Virtual> firstOfClass = new HashMap<>();

    private Purpose purpose = Purpose.MESSAGE;

    private final CurrentPoint here;
    private final PathTable paths;
    private final VirtualObjects virtuals;
    private final ArrayMemory arrayMemory;
    private final MemberAccess memberAccess;
    private final Library library;

    RecipeBuilder(
            CurrentPoint here,
            PathTable paths,
            VirtualObjects virtuals,
            ArrayMemory arrayMemory,
            MemberAccess memberAccess,
            Library library) {
        this.here = here;
        this.paths = paths;
        this.virtuals = virtuals;
        this.arrayMemory = arrayMemory;
        this.memberAccess = memberAccess;
        this.library = library;
        words = new ArrayList<>(List.of(here.state().fields));
    }

    Value[] words() {
        return words.toArray(new Value[0]);
    }

    Recipe result(Ref result) {
        purpose = Purpose.RESULT;
        return of(result, Object.class);
    }

    Recipe replay(Bytecode call, Object[] arguments) {
        purpose = Purpose.REPLAY;
        return new Recipe.Replay(call, arguments(call, arguments));
    }

    private Recipe[] arguments(Bytecode call, Object[] arguments) {
        Recipe[] recipes = new Recipe[arguments.length];
        for (int k = 0; k < recipes.length; k++) {
            char letter = call.parameters.charAt(k);
            recipes[k] = of(arguments[k], letter == 'L' ? Object.class : Primitives.named(letter));
        }
        return recipes;
    }

    Recipe tail(MethodBody method, int place, BitSet instructions) {
        LocalsAndStack operands = here.state().operands;
        @Nullable Recipe[] variables = new Recipe[operands.top];
        BitSet primitives = new BitSet();
        for (int k = 0; k < variables.length; k++) {
            Object value = operands.places[k];
            if (value == null || (k < operands.locals && !method.nodes[place].live.get(k))) continue;
            primitives.set(k, value instanceof Value);
            variables[k] =
                    of(value, value instanceof Value primitive ? Primitives.classOf(primitive.type) : Object.class);
        }
        paths.hold(method.owner);
        return new Tail(
                method, method.nodes[place].start, variables, primitives, Tail.link(method, instructions, memberAccess));
    }

    private Recipe of(Object value, Class<?> type) {
        if (value instanceof Value primitive) return word(primitive, type);
        if (value instanceof Bound bound) return atPath(bound);
        if (value instanceof Row row) return inSlot(row);
        if (value instanceof Staged staged) return new Recipe.StagedAt(staged.set, word(staged.position, int.class));
        if (value instanceof Choice choice) {
            return new Recipe.OneOf(word(choice.selector, int.class), all(choice.options, Object.class));
        }
        if (value instanceof Slice slice) {
            if (purpose != Purpose.REPLAY) throw arrayMemory.restartWithoutCopying(slice.source);
            return new Recipe.NewArray(slice.type.getComponentType(), word(slice.length, int.class), NONE);
        }
        if (value instanceof Local local) {
            if (purpose != Purpose.REPLAY) return inMemory(local);
            return new Recipe.NewArray(local.type.getComponentType(), word(local.length, int.class), NONE);
        }
        if (!(value instanceof Virtual object)) return new Recipe.Constant(null);
        if (!objects.containsKey(object)) {
            objects.put(object, null);
            objects.put(object, identified(object));
        }
        Recipe recipe = objects.get(object);
        if (recipe == null) throw escapes("a cycle of objects");
        return recipe;
    }

    private Recipe inSlot(Row row) {
        if (!Ref.isDisguised(row)) return new Recipe.InSlot(word(row.slot, int.class));
        if (purpose == Purpose.REPLAY) {
            return new Recipe.NewArray(boolean.class, word(arrayMemory.lengthOf(row), int.class), NONE);
        }
        if (!arrayMemory.areLocalsShown()) throw arrayMemory.restartShowingLocals();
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
        if (object.identity == Identity.MAY_BE_BOUND) throw virtuals.restartKeepingIdentity(object.type);
        Virtual first = firstOfClass.putIfAbsent(object.type, object);
        boolean mayBeTwin = first != null && (first.identity != Identity.EXACT || object.identity != Identity.EXACT);
        if (mayBeTwin && !virtuals.isNumbered(object.type)) throw virtuals.restartNumbering(object.type);
    }

    /** Where Java cannot make the array, a message makes do with a copy. */
    private Recipe inMemory(Local array) {
        if (!arrayMemory.areLocalsShown()) throw arrayMemory.restartShowingLocals();
        if (purpose != Purpose.MESSAGE || !array.length.isConstant() || array.length.imm > Frame.MAX_OUTPUTS) {
            throw escapes("a local " + Classes.nameOf(array.type));
        }
        for (Ref other : objects.keySet()) {
            if (other instanceof Local copied && copied != array && mayBeSame(copied, array)) {
                throw escapes("a local " + Classes.nameOf(array.type) + " with two names");
            }
        }
        Object[] elements = new Object[(int) array.length.imm];
        for (int k = 0; k < elements.length; k++) elements[k] = arrayMemory.load(array, here.b().i32(k));
        Class<?> element = array.type.getComponentType();
        objects.putIfAbsent(
                array, new Recipe.NewArray(element, new Recipe.Constant(elements.length), all(elements, element)));
        return Objects.requireNonNull(objects.get(array));
    }

    private static boolean mayBeSame(Local a, Local b) {
        return a.type == b.type && (a.address == b.address || a.address.op != Op.LOCAL || b.address.op != Op.LOCAL);
    }

    private Recipe[] elementsOf(Virtual array, Object[] contents) {
        try {
            return all(contents, array.type.getComponentType());
        } catch (Refusal tooMany) {
            if (!Primitives.isArray(array.type) || arrayMemory.mustBeInMemory(array.site)) throw tooMany;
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
        if (!words.contains(value)) {
            if (words.size() == Frame.MAX_OUTPUTS)
                throw escapes("objects of more than " + Frame.MAX_OUTPUTS + " values");
            words.add(value);
        }
        return new Recipe.Word(type, words.indexOf(value));
    }

    private Recipe identified(Virtual object) {
        if (purpose != Purpose.REPLAY) requireIdentity(object);
        Object[] contents = here.state().heap.get(object);
        if (!virtuals.isNumbered(object)) return object(object, contents);
        Recipe recipe = object(object, Arrays.copyOf(contents, contents.length - 1));
        return new Recipe.Numbered(word(virtuals.numberOf(object), long.class), recipe);
    }

    private Recipe object(Virtual object, Object[] contents) {
        Class<?> type = object.type;
        Class<?> primitive = Primitives.unboxed(type);
        if (primitive != null) return of(contents[0], primitive);
        if (object.shape instanceof Bytecode text) return new Recipe.Text(text, arguments(text, contents));
        if (object.shape instanceof Lambdas.Shape lambda) return lambda(lambda, contents);
        if (object.shape instanceof Bound whole) {
            MethodHandle slicer =
                    MemberAccess.publicMethod(MemorySegment.class, "asSlice", MemorySegment.class, long.class, long.class);
            return new Recipe.Call(
                    slicer, new Recipe[] {atPath(whole), of(contents[0], long.class), of(contents[1], long.class)});
        }
        if (Ref.isListIterator(object)) {
            return new Recipe.Iteration(of(contents[0], Object.class), of(contents[1], int.class));
        }
        // A range that the kernel made has only its bounds.
        if (type.getName().equals("dev.culebra.Range")) throw escapes("a Range");
        paths.hold(type);
        if (type.isArray()) {
            Class<?> element = type.getComponentType();
            Recipe[] elements = purpose == Purpose.REPLAY ? NONE : elementsOf(object, contents);
            return new Recipe.NewArray(element, new Recipe.Constant(contents.length), elements);
        }
        List<FieldInfo> layout = FieldInfo.layoutOf(type);
        Recipe[] fields = new Recipe[contents.length];
        for (int k = 0; k < fields.length; k++) fields[k] = of(contents[k], layout.get(k).type);
        if (OPTIONALS.contains(type)) return optional(type, layout, fields);
        if (type.isRecord()) return new Recipe.Call(constructorOf(object), fields);
        MethodHandle[] setters = new MethodHandle[fields.length];
        for (int k = 0; k < setters.length; k++) setters[k] = memberAccess.setter(layout.get(k));
        return new Recipe.NewObject(MemberAccess.allocatorOf(type), setters, fields);
    }

    /** Their fields are out of reach: {@code value}, and before it for a primitive, {@code isPresent}. */
    private static Recipe optional(Class<?> type, List<FieldInfo> layout, Recipe[] fields) {
        Recipe[] value = {fields[fields.length - 1]};
        if (type == Optional.class) return new Recipe.Call(factory(type, "ofNullable", Object.class), value);
        Recipe empty = new Recipe.Call(factory(type, "empty"), NONE);
        Recipe present = new Recipe.Call(factory(type, "of", layout.getLast().type), value);
        return new Recipe.OneOf(fields[0], new Recipe[] {empty, present});
    }

    private static MethodHandle factory(Class<?> type, String name, Class<?>... parameters) {
        try {
            return MemberAccess.erase(
                    MethodHandles.publicLookup().findStatic(type, name, MethodType.methodType(type, parameters)));
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }

    /** Good enough for {@code check(ok, () -> "at " + i)}, but not the class that a caller would expect. */
    private Recipe lambda(Lambdas.Shape lambda, Object[] captures) {
        Class<?> type = lambda.interfaces.get(0);
        if (purpose == Purpose.RESULT || !Recipe.Lambda.canStandFor(lambda)) throw escapes("a lambda");
        paths.hold(lambda.home);
        MethodHandle implementation = memberAccess.link(lambda.call(), lambda.home);
        Recipe[] recipes = new Recipe[captures.length];
        for (int k = 0; k < recipes.length; k++)
            recipes[k] = of(captures[k], implementation.type().parameterType(k));
        return new Recipe.Lambda(type, implementation, recipes);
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
                what + " that Java would have to see", "Hand out primitives, or fill an array from outside.");
    }
}
