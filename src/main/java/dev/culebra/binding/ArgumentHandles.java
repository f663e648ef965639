package dev.culebra.binding;

import static java.lang.invoke.MethodType.methodType;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.StringConcatenation;
import dev.culebra.staging.StagedSet;
import dev.culebra.staging.StagingArea;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns the recipe of an appended object into a handle, which takes an {@link AppendLog} and the index of an entry. HotSpot
 * compiles that as it would the program's own {@code new}, where following the recipe would take ten times as long.
 */
final class ArgumentHandles {
    private static final Lookup LOOKUP = MethodHandles.lookup();

    private final List<Integer> columns;
    private final List<Integer> needs;

    private ArgumentHandles(List<Integer> columns, List<Integer> needs) {
        this.columns = columns;
        this.needs = needs;
    }

    /** Gives the recipes that one is made from, or null for a kind that has no handle. */
    private static Recipe @Nullable [] partsOf(Recipe recipe) {
        if (recipe instanceof Recipe.Word || recipe instanceof Recipe.AtPath) return new Recipe[0];
        if (recipe instanceof Recipe.Constant constant)
            return constant.value() != null && constant.value().getClass().isArray() ? null : new Recipe[0];
        if (recipe instanceof Recipe.StagedAt staged) return new Recipe[] {staged.position()};
        if (recipe instanceof Recipe.Factory factory) return factory.arguments();
        if (recipe instanceof Recipe.NewObject object) return object.fields();
        if (recipe instanceof Recipe.Text text) return text.parts();
        boolean isShort = recipe instanceof Recipe.NewArray array && array.elements().length < AppendLog.MAX_COLUMNS;
        return isShort ? ((Recipe.NewArray) recipe).elements() : null;
    }

    static boolean canMake(Recipe recipe) {
        return canMake(recipe, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    /** A handle would make an object twice if two fields held it. */
    private static boolean canMake(Recipe recipe, Set<Recipe> seen) {
        Recipe[] parts = partsOf(recipe);
        boolean isBox = recipe instanceof Recipe.Word || recipe instanceof Recipe.Constant;
        if (parts == null || parts.length >= AppendLog.MAX_COLUMNS || !(isBox || seen.add(recipe))) return false;
        for (Recipe part : parts) if (!canMake(part, seen)) return false;
        return true;
    }

    static void addNeeds(Recipe recipe, List<Integer> needs) {
        int need = recipe instanceof Recipe.AtPath path ? path.id() : AppendPlan.STAGING_AREA;
        boolean isNeedy = recipe instanceof Recipe.AtPath || recipe instanceof Recipe.StagedAt;
        if (isNeedy && !needs.contains(need)) needs.add(need);
        for (Recipe part : Objects.requireNonNull(partsOf(recipe))) addNeeds(part, needs);
    }

    /** Gives a handle that makes the whole call of an entry. */
    static MethodHandle callOf(AppendPlan.Append append, List<Integer> needs) throws ReflectiveOperationException {
        MethodHandle target = LOOKUP.findGetter(AppendLog.class, "target", Object.class);
        return new ArgumentHandles(append.columns(), needs)
                .applied(
                        MethodHandles.dropReturn(append.method()),
                        MethodHandles.dropArguments(target, 1, int.class),
                        append.argument());
    }

    private MethodHandle of(Recipe recipe) throws ReflectiveOperationException {
        Recipe[] parts = Objects.requireNonNull(partsOf(recipe));
        return switch (recipe) {
            case Recipe.Word word -> word(word);
            case Recipe.AtPath path -> given(path.id());
            case Recipe.Constant constant -> applied(MethodHandles.constant(Object.class, constant.value()), null);
            case Recipe.StagedAt staged -> {
                MethodType type = methodType(Object.class, StagedSet.class, int.class);
                MethodHandle objectAt = LOOKUP.findVirtual(StagingArea.class, "objectAt", type);
                yield applied(
                        MethodHandles.insertArguments(objectAt, 1, staged.set()),
                        given(AppendPlan.STAGING_AREA),
                        parts);
            }
            case Recipe.Factory factory -> applied(factory.target(), null, parts);
            case Recipe.NewArray array -> {
                Class<?> type = array.element().arrayType();
                yield applied(MethodHandles.identity(type).asCollector(type, parts.length), null, parts);
            }
            case Recipe.Text text -> {
                MethodType type = methodType(String.class, Bytecode.class, Object[].class);
                MethodHandle join = LOOKUP.findStatic(StringConcatenation.class, "apply", type);
                yield applied(join.bindTo(text.concatenation()).asCollector(Object[].class, parts.length), null, parts);
            }
            default -> object((Recipe.NewObject) recipe);
        };
    }

    private MethodHandle word(Recipe.Word word) throws ReflectiveOperationException {
        int number = columns.get(word.index());
        Class<?> array = AppendLog.typeOf(number);
        MethodHandle column = MethodHandles.insertArguments(
                        LOOKUP.findVirtual(AppendLog.class, "column", methodType(Object.class, int.class)), 1, number)
                .asType(methodType(array, AppendLog.class));
        MethodHandle element = MethodHandles.filterArguments(MethodHandles.arrayElementGetter(array), 0, column);
        return MethodHandles.explicitCastArguments(element, element.type().changeReturnType(word.type()));
    }

    private MethodHandle given(int need) throws ReflectiveOperationException {
        MethodHandle get = LOOKUP.findVirtual(List.class, "get", methodType(Object.class, int.class));
        MethodHandle value = MethodHandles.filterArguments(
                MethodHandles.insertArguments(get, 1, needs.indexOf(need)),
                0,
                LOOKUP.findGetter(AppendLog.class, "given", List.class));
        return MethodHandles.dropArguments(value, 1, int.class);
    }

    private MethodHandle object(Recipe.NewObject object) throws ReflectiveOperationException {
        MethodHandle allocate =
                LOOKUP.findVirtual(Constructor.class, "newInstance", methodType(Object.class, Object[].class));
        MethodHandle made =
                applied(MethodHandles.insertArguments(allocate, 0, object.allocator(), new Object[0]), null);
        for (int k = 0; k < object.fields().length; k++) {
            MethodHandle setter = object.setters()[k];
            MethodHandle owner = MethodHandles.dropArguments(
                    MethodHandles.identity(Object.class), 1, setter.type().parameterType(1));
            made = applied(MethodHandles.foldArguments(owner, setter), made, object.fields()[k]);
        }
        return made;
    }

    /** Gives a handle that calls a target with what a first handle gives, if there is one, and then with some recipes' values. */
    private MethodHandle applied(MethodHandle target, @Nullable MethodHandle first, Recipe... rest)
            throws ReflectiveOperationException {
        List<MethodHandle> arguments = new ArrayList<>();
        if (first != null) arguments.add(first);
        for (Recipe recipe : rest) arguments.add(of(recipe));
        MethodHandle whole = MethodHandles.dropArguments(target, arguments.size(), AppendLog.class, int.class);
        for (int k = arguments.size() - 1; k >= 0; k--) {
            MethodHandle argument = arguments.get(k);
            MethodType wanted = argument.type().changeReturnType(target.type().parameterType(k));
            whole = MethodHandles.foldArguments(whole, k, argument.asType(wanted));
        }
        return whole;
    }
}
