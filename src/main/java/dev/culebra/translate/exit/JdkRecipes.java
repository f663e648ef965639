package dev.culebra.translate.exit;

import dev.culebra.binding.GeneratorDraws;
import dev.culebra.binding.PathStep;
import dev.culebra.binding.Recipe;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.ir.Value;
import dev.culebra.probe.RandomForm;
import dev.culebra.probe.SeedRecovery;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Writes the recipe of one of the JDK's objects. Its fields are out of reach, so it is made by a public method. */
final class JdkRecipes {
    private static final List<Class<?>> OPTIONALS =
            List.of(Optional.class, OptionalInt.class, OptionalLong.class, OptionalDouble.class);

    private static final Recipe[] NONE = {};

    private final RecipeBuilder recipes;
    private final Class<?> type;
    private final Object[] contents;

    JdkRecipes(RecipeBuilder recipes, Class<?> type, Object[] contents) {
        this.recipes = recipes;
        this.type = type;
        this.contents = contents;
    }

    /** Gives null for an object that no such method can make. */
    @Nullable
    Recipe exact() {
        if (type == Optional.class) return new Recipe.Factory(factory("ofNullable", Object.class), fields("value"));
        if (OPTIONALS.contains(type)) {
            Recipe present = new Recipe.Factory(factory("of", FieldInfo.named(type, "value").type), fields("value"));
            return new Recipe.OneOf(
                    fields("isPresent")[0], new Recipe[] {new Recipe.Factory(factory("empty"), NONE), present});
        }
        // The constructor for doubles has no place for the sum's compensation.
        if (type == IntSummaryStatistics.class || type == LongSummaryStatistics.class)
            return constructed("count", "min", "max", "sum");
        if (type == AtomicLong.class || type == AtomicInteger.class) return constructed("value");
        if (type == SplittableRandom.class)
            return isUnsplit() ? new Recipe.Factory(constructor(long.class), fields("seed")) : null;
        return type == Random.class ? random() : null;
    }

    /** Gives the recipe of some object of the class, for a call that throws whatever the object's state, or else null. */
    @Nullable
    Recipe any() {
        if (type.isInterface()) return new Recipe.Factory(factory("empty"), NONE);
        return type == Random.class || type == SplittableRandom.class ? new Recipe.Factory(constructor(), NONE) : null;
    }

    /** Gives the recipe of a stream that has been used up. All such streams are alike. */
    Recipe usedStream() {
        MethodHandle close = MemberAccess.publicMethod(type, "close", void.class);
        MethodHandle closed = MethodHandles.foldArguments(MethodHandles.identity(Object.class), close);
        return new Recipe.Factory(MethodHandles.filterReturnValue(factory("empty"), closed), NONE);
    }

    private Recipe[] fields(String... names) {
        Recipe[] fields = new Recipe[names.length];
        for (int k = 0; k < names.length; k++) {
            FieldInfo field = FieldInfo.named(type, names[k]);
            fields[k] = recipes.of(contents[field.index], field.type);
        }
        return fields;
    }

    /** Uses the constructor that takes all the fields, in the order of these names. */
    private @Nullable Recipe constructed(String... names) {
        if (contents.length != names.length) return null;
        Class<?>[] parameters = new Class<?>[names.length];
        for (int k = 0; k < names.length; k++) parameters[k] = FieldInfo.named(type, names[k]).type;
        return new Recipe.Factory(constructor(parameters), fields(names));
    }

    /** Only a generator that has the constructor's own step can be made from its seed. */
    private boolean isUnsplit() {
        return contents[FieldInfo.named(type, "gamma").index] instanceof Value step
                && step.isConstant()
                && SeedRecovery.isStepOfSeeded(step.imm);
    }

    private @Nullable Recipe random() {
        Recipe[] state = fields("seed", "haveNextNextGaussian", "nextNextGaussian");
        boolean hasNoSpare = state[1] instanceof Recipe.Constant flag && Boolean.FALSE.equals(flag.value());
        if (contents.length != state.length || !(hasNoSpare || RandomForm.takesSpare())) return null;
        return new Recipe.Factory(PathStep.handleOf(GeneratorDraws.class, "randomAt"), state);
    }

    private MethodHandle constructor(Class<?>... parameters) {
        try {
            return MemberAccess.erase(
                    MethodHandles.publicLookup().findConstructor(type, MethodType.methodType(void.class, parameters)));
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }

    private MethodHandle factory(String name, Class<?>... parameters) {
        try {
            return MemberAccess.erase(
                    MethodHandles.publicLookup().findStatic(type, name, MethodType.methodType(type, parameters)));
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }
}
