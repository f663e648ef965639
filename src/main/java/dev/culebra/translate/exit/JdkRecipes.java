package dev.culebra.translate.exit;

import dev.culebra.binding.GeneratorDraws;
import dev.culebra.binding.PathStep;
import dev.culebra.binding.Recipe;
import dev.culebra.classfile.FieldInfo;
import dev.culebra.classfile.MemberAccess;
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

/** Writes the recipes of the JDK's objects. Their fields are out of reach, so each is made by a public method. */
final class JdkRecipes {
    private static final List<Class<?>> OPTIONALS =
            List.of(Optional.class, OptionalInt.class, OptionalLong.class, OptionalDouble.class);

    /** The serialized form of {@link Random} names so many. */
    private static final int RANDOM_FIELDS = 3;

    private JdkRecipes() {}

    /** Gives null for an object that no such method can make. */
    static @Nullable Recipe of(Class<?> type, Recipe[] fields) {
        if (OPTIONALS.contains(type)) return optional(type, fields);
        // The constructor for doubles has no place for the sum's compensation.
        if (type == IntSummaryStatistics.class || type == LongSummaryStatistics.class)
            return constructed(type, fields, "count", "min", "max", "sum");
        if (type == AtomicLong.class || type == AtomicInteger.class) return constructed(type, fields, "value");
        return type == Random.class ? random(fields) : null;
    }

    /** Gives the recipe of some object of a class, for a call that throws whatever the object's state. Gives null if none is known. */
    static @Nullable Recipe anyOf(Class<?> type) {
        if (type.isInterface()) return new Recipe.Factory(factory(type, "empty"), new Recipe[0]);
        boolean isGenerator = type == Random.class || type == SplittableRandom.class;
        return isGenerator ? new Recipe.Factory(constructor(type), new Recipe[0]) : null;
    }

    /** The fields are {@code value}, and before it for a primitive, {@code isPresent}. */
    private static Recipe optional(Class<?> type, Recipe[] fields) {
        Recipe[] value = {fields[fields.length - 1]};
        if (type == Optional.class) return new Recipe.Factory(factory(type, "ofNullable", Object.class), value);
        Recipe empty = new Recipe.Factory(factory(type, "empty"), new Recipe[0]);
        Recipe present =
                new Recipe.Factory(factory(type, "of", FieldInfo.layoutOf(type).getLast().type), value);
        return new Recipe.OneOf(fields[0], new Recipe[] {empty, present});
    }

    /** Uses the constructor that takes all the fields, in the order of these names. */
    private static @Nullable Recipe constructed(Class<?> type, Recipe[] fields, String... names) {
        if (fields.length != names.length) return null;
        Recipe[] arguments = new Recipe[names.length];
        Class<?>[] parameters = new Class<?>[names.length];
        for (int k = 0; k < names.length; k++) {
            FieldInfo field = FieldInfo.named(type, names[k]);
            arguments[k] = fields[field.index];
            parameters[k] = field.type;
        }
        return new Recipe.Factory(constructor(type, parameters), arguments);
    }

    /** A seed says all about a generator, unless it may hold the second of two Gaussian values. */
    private static @Nullable Recipe random(Recipe[] fields) {
        Recipe hasSpare = fields[FieldInfo.named(Random.class, "haveNextNextGaussian").index];
        if (fields.length != RANDOM_FIELDS
                || !(hasSpare instanceof Recipe.Constant flag && Boolean.FALSE.equals(flag.value()))) return null;
        Recipe[] seed = {fields[FieldInfo.named(Random.class, "seed").index]};
        return new Recipe.Factory(PathStep.handleOf(GeneratorDraws.class, "randomAt"), seed);
    }

    private static MethodHandle constructor(Class<?> type, Class<?>... parameters) {
        try {
            return MemberAccess.erase(
                    MethodHandles.publicLookup().findConstructor(type, MethodType.methodType(void.class, parameters)));
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }

    private static MethodHandle factory(Class<?> type, String name, Class<?>... parameters) {
        try {
            return MemberAccess.erase(
                    MethodHandles.publicLookup().findStatic(type, name, MethodType.methodType(type, parameters)));
        } catch (ReflectiveOperationException missing) {
            throw new IllegalStateException(missing);
        }
    }
}
