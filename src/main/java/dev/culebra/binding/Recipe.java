package dev.culebra.binding;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.ClassStatus;
import dev.culebra.classfile.Handles;
import dev.culebra.classfile.Lambdas;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Primitives;
import dev.culebra.classfile.StringConcatenation;
import dev.culebra.staging.StagedSet;
import dev.culebra.staging.StagingArea;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How Java makes a value once native code has left. A primitive comes out boxed. */
@SuppressWarnings("ArrayRecordComponent")
public interface Recipe {
    /** Makes each recipe once, so that an object with two names is one object. */
    public final class Maker {
        final Exit.Values values;
        private final IdentityHashMap<Recipe, @Nullable Object> made = new IdentityHashMap<>(0);
        private final NestedArrays grids = new NestedArrays();
        private final Map<Long, @Nullable Object> numbered = new HashMap<>();
        private final IdentityHashMap<byte[], boolean[]> converted = new IdentityHashMap<>(0);

        Maker(Exit.Values values) {
            this.values = values;
        }

        public @Nullable Object make(Recipe recipe) throws Throwable {
            if (recipe instanceof Word || recipe instanceof AtPath) return recipe.make(this);
            if (!made.containsKey(recipe)) made.put(recipe, recipe.make(this));
            return made.get(recipe);
        }

        @Nullable
        Object[] makeAll(Recipe[] recipes) throws Throwable {
            @Nullable Object[] all = new Object[recipes.length];
            for (int k = 0; k < all.length; k++) all[k] = make(recipes[k]);
            return all;
        }

        /** Which slot a recipe names is known only now, so two recipes may name one array. */
        boolean[] booleansOf(byte[] bytes) {
            boolean[] booleans = converted.get(bytes);
            if (booleans != null) return booleans;
            booleans = new boolean[bytes.length];
            for (int k = 0; k < bytes.length; k++) booleans[k] = bytes[k] != 0;
            converted.put(bytes, booleans);
            return booleans;
        }

        int intOf(Recipe recipe) throws Throwable {
            return (int) Primitives.bitsOf(make(recipe));
        }
    }

    @Nullable
    Object make(Maker maker) throws Throwable;

    record Constant(@Nullable Object value) implements Recipe {
        @Override
        public @Nullable Object make(Maker maker) {
            return value;
        }
    }

    /** Throws the error of a class whose initialiser has failed. */
    record FailedClass(ClassStatus.Failure failure) implements Recipe {
        @Override
        public Object make(Maker maker) {
            failure.raise();
            return failure.type();
        }
    }

    record Word(Class<?> type, int index) implements Recipe {
        @Override
        public Object make(Maker maker) {
            return Primitives.box(type, maker.values.words()[index]);
        }
    }

    record AtPath(int id) implements Recipe {
        @Override
        public @Nullable Object make(Maker maker) {
            return maker.values.paths()[id];
        }
    }

    record InSlot(Recipe slot) implements Recipe {
        @Override
        public @Nullable Object make(Maker maker) throws Throwable {
            return maker.values.slots()[maker.intOf(slot)];
        }
    }

    /** Gives the object at a position of a staged set. */
    record StagedAt(StagedSet set, Recipe position) implements Recipe {
        @Override
        public @Nullable Object make(Maker maker) throws Throwable {
            return Objects.requireNonNull(StagingArea.among(maker.values.paths()))
                    .objectAt(set, maker.intOf(position));
        }
    }

    /** Gives a nested array, or a row of it, that native code has kept in one flat array. */
    record InGrid(Recipe flat, Recipe[] lengths, int depth, Recipe position) implements Recipe {
        @Override
        public Object make(Maker maker) throws Throwable {
            int[] sizes = new int[lengths.length];
            for (int k = 0; k < sizes.length; k++) sizes[k] = maker.intOf(lengths[k]);
            return maker.grids.arrayAt(Objects.requireNonNull(maker.make(flat)), sizes, depth, maker.intOf(position));
        }
    }

    record OneOf(Recipe selector, Recipe[] options) implements Recipe {
        @Override
        public @Nullable Object make(Maker maker) throws Throwable {
            return maker.make(options[maker.intOf(selector)]);
        }
    }

    /** Recipes with the same one of the serial numbers give one object. */
    record Numbered(Recipe serial, Recipe object) implements Recipe {
        @Override
        public @Nullable Object make(Maker maker) throws Throwable {
            long number = Primitives.bitsOf(maker.make(serial));
            if (!maker.numbered.containsKey(number)) maker.numbered.put(number, maker.make(object));
            return maker.numbered.get(number);
        }
    }

    /** With the elements given, and zeros after them. */
    record NewArray(Class<?> element, Recipe length, Recipe[] elements) implements Recipe {
        @Override
        public Object make(Maker maker) throws Throwable {
            Object array = Array.newInstance(element, maker.intOf(length));
            for (int k = 0; k < elements.length; k++) Array.set(array, k, maker.make(elements[k]));
            return array;
        }
    }

    /** Makes the {@code boolean[]} that native code has held as bytes. */
    record Booleans(Recipe bytes) implements Recipe {
        @Override
        public Object make(Maker maker) throws Throwable {
            return maker.booleansOf((byte[]) Objects.requireNonNull(maker.make(bytes)));
        }
    }

    /** An iterator of a plain list that has given so many elements. */
    final class Iteration implements Recipe {
        private final Recipe list;
        private final Recipe done;

        /** This is set if the program could tell a {@link LoopIterator} from the list's own. */
        public boolean mustBeOwn;

        public Iteration(Recipe list, Recipe done) {
            this.list = list;
            this.done = done;
        }

        @Override
        public Object make(Maker maker) throws Throwable {
            List<?> elements = (List<?>) Objects.requireNonNull(maker.make(list));
            if (!mustBeOwn) return new LoopIterator(elements, maker.intOf(done));
            Iterator<?> iterator = elements.iterator();
            for (int left = maker.intOf(done); left > 0; left--) iterator.next();
            return iterator;
        }
    }

    /** Its constructor has run already, in the kernel. */
    record NewObject(Constructor<?> allocator, MethodHandle[] setters, Recipe[] fields) implements Recipe {
        @Override
        public Object make(Maker maker) throws Throwable {
            Object object = allocator.newInstance();
            for (int k = 0; k < fields.length; k++) Handles.invoke(setters[k], object, maker.make(fields[k]));
            return object;
        }
    }

    record Factory(MethodHandle target, Recipe[] arguments) implements Recipe {
        @Override
        public @Nullable Object make(Maker maker) throws Throwable {
            return Handles.invoke(target, maker.makeAll(arguments));
        }
    }

    /** A lambda, which its own {@code invokedynamic} makes. */
    record Lambda(Lambdas.LambdaShape shape, MemberAccess access, Recipe[] captures) implements Recipe {
        @Override
        public @Nullable Object make(Maker maker) throws Throwable {
            return Handles.invoke(shape.factory(access), maker.makeAll(captures));
        }
    }

    /** An array that lay on the native stack. Its address and its length are in these words. */
    record OnStack(Class<?> element, int address, int length) implements Recipe {
        @Override
        public @Nullable Object make(Maker maker) {
            return maker.values.stackArrays().get(maker.values.words()[address]);
        }
    }

    record Text(Bytecode concatenation, Recipe[] parts) implements Recipe {
        @Override
        public Object make(Maker maker) throws Throwable {
            return StringConcatenation.apply(concatenation, maker.makeAll(parts));
        }
    }

    /** Makes the exception that the JVM itself would throw. The numbers for its message start at {@code word}. */
    public record Implicit(FailedCheck kind, int word, String message) implements Recipe {
        @SuppressWarnings("ImmutableEnumChecker")
        public enum FailedCheck {
            NULL(NullPointerException.class),
            DIVISION(ArithmeticException.class),
            INDEX(ArrayIndexOutOfBoundsException.class),
            LENGTH(NegativeArraySizeException.class),
            MEMORY(OutOfMemoryError.class),
            CAST(ClassCastException.class);

            public final Class<?> type;

            FailedCheck(Class<?> type) {
                this.type = type;
            }
        }

        @Override
        public Object make(Maker maker) {
            long[] words = maker.values.words();
            return switch (kind) {
                case NULL -> new NullPointerException();
                case DIVISION -> new ArithmeticException("/ by zero");
                case INDEX ->
                    new ArrayIndexOutOfBoundsException(
                            "Index " + (int) words[word] + " out of bounds for length " + (int) words[word + 1]);
                case LENGTH -> new NegativeArraySizeException(Integer.toString((int) words[word]));
                case MEMORY -> new OutOfMemoryError("Java heap space");
                case CAST -> new ClassCastException(message);
            };
        }
    }
}
