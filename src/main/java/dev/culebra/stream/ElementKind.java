package dev.culebra.stream;

import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.DoubleConsumer;
import java.util.function.DoubleFunction;
import java.util.function.DoublePredicate;
import java.util.function.DoubleSupplier;
import java.util.function.DoubleToIntFunction;
import java.util.function.DoubleToLongFunction;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntSupplier;
import java.util.function.IntToDoubleFunction;
import java.util.function.IntToLongFunction;
import java.util.function.IntUnaryOperator;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import java.util.function.LongPredicate;
import java.util.function.LongSupplier;
import java.util.function.LongToDoubleFunction;
import java.util.function.LongToIntFunction;
import java.util.function.LongUnaryOperator;
import java.util.function.ObjDoubleConsumer;
import java.util.function.ObjIntConsumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.function.ToIntFunction;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** The four kinds of stream. Each calls the functional interfaces that go with its elements. */
@SuppressWarnings({"unchecked", "NullAway"}) // Only a stream of objects has null elements.
public enum ElementKind {
    INT,
    LONG,
    DOUBLE,
    OBJECT;

    /** Applies a function that takes an element of this kind and gives one of another. */
    @Nullable
    Object map(ElementKind to, Object function, @Nullable Object element) {
        return switch (this) {
            case INT -> to.fromInt(function, (Integer) element);
            case LONG -> to.fromLong(function, (Long) element);
            case DOUBLE -> to.fromDouble(function, (Double) element);
            case OBJECT -> to.fromObject(function, element);
        };
    }

    private @Nullable Object fromInt(Object function, int element) {
        return switch (this) {
            case INT -> ((IntUnaryOperator) function).applyAsInt(element);
            case LONG -> ((IntToLongFunction) function).applyAsLong(element);
            case DOUBLE -> ((IntToDoubleFunction) function).applyAsDouble(element);
            case OBJECT -> ((IntFunction<?>) function).apply(element);
        };
    }

    private @Nullable Object fromLong(Object function, long element) {
        return switch (this) {
            case INT -> ((LongToIntFunction) function).applyAsInt(element);
            case LONG -> ((LongUnaryOperator) function).applyAsLong(element);
            case DOUBLE -> ((LongToDoubleFunction) function).applyAsDouble(element);
            case OBJECT -> ((LongFunction<?>) function).apply(element);
        };
    }

    private @Nullable Object fromDouble(Object function, double element) {
        return switch (this) {
            case INT -> ((DoubleToIntFunction) function).applyAsInt(element);
            case LONG -> ((DoubleToLongFunction) function).applyAsLong(element);
            case DOUBLE -> ((DoubleUnaryOperator) function).applyAsDouble(element);
            case OBJECT -> ((DoubleFunction<?>) function).apply(element);
        };
    }

    private @Nullable Object fromObject(Object function, @Nullable Object element) {
        return switch (this) {
            case INT -> ((ToIntFunction<Object>) function).applyAsInt(element);
            case LONG -> ((ToLongFunction<Object>) function).applyAsLong(element);
            case DOUBLE -> ((ToDoubleFunction<Object>) function).applyAsDouble(element);
            case OBJECT -> ((Function<Object, ?>) function).apply(element);
        };
    }

    boolean test(Object predicate, @Nullable Object element) {
        return switch (this) {
            case INT -> ((IntPredicate) predicate).test((Integer) element);
            case LONG -> ((LongPredicate) predicate).test((Long) element);
            case DOUBLE -> ((DoublePredicate) predicate).test((Double) element);
            case OBJECT -> ((Predicate<Object>) predicate).test(element);
        };
    }

    void consume(Object consumer, @Nullable Object element) {
        switch (this) {
            case INT -> ((IntConsumer) consumer).accept((Integer) element);
            case LONG -> ((LongConsumer) consumer).accept((Long) element);
            case DOUBLE -> ((DoubleConsumer) consumer).accept((Double) element);
            case OBJECT -> ((Consumer<Object>) consumer).accept(element);
        }
    }

    void accumulate(Object accumulator, @Nullable Object container, @Nullable Object element) {
        switch (this) {
            case INT -> ((ObjIntConsumer<Object>) accumulator).accept(container, (Integer) element);
            case LONG -> ((ObjLongConsumer<Object>) accumulator).accept(container, (Long) element);
            case DOUBLE -> ((ObjDoubleConsumer<Object>) accumulator).accept(container, (Double) element);
            case OBJECT -> ((BiConsumer<Object, Object>) accumulator).accept(container, element);
        }
    }

    @Nullable
    Object supply(Object supplier) {
        return switch (this) {
            case INT -> ((IntSupplier) supplier).getAsInt();
            case LONG -> ((LongSupplier) supplier).getAsLong();
            case DOUBLE -> ((DoubleSupplier) supplier).getAsDouble();
            case OBJECT -> ((Supplier<?>) supplier).get();
        };
    }

    Object optionalOf(@Nullable Object element) {
        return switch (this) {
            case INT -> OptionalInt.of((Integer) element);
            case LONG -> OptionalLong.of((Long) element);
            case DOUBLE -> OptionalDouble.of((Double) element);
            case OBJECT -> Optional.of(element);
        };
    }

    Object emptyOptional() {
        return switch (this) {
            case INT -> OptionalInt.empty();
            case LONG -> OptionalLong.empty();
            case DOUBLE -> OptionalDouble.empty();
            case OBJECT -> Optional.empty();
        };
    }

    Object newArray(int length) {
        return switch (this) {
            case INT -> new int[length];
            case LONG -> new long[length];
            case DOUBLE -> new double[length];
            case OBJECT -> new Object[length];
        };
    }

    int lengthOf(Object array) {
        return switch (this) {
            case INT -> ((int[]) array).length;
            case LONG -> ((long[]) array).length;
            case DOUBLE -> ((double[]) array).length;
            case OBJECT -> ((Object[]) array).length;
        };
    }

    @Nullable
    Object load(Object array, int index) {
        return switch (this) {
            case INT -> ((int[]) array)[index];
            case LONG -> ((long[]) array)[index];
            case DOUBLE -> ((double[]) array)[index];
            case OBJECT -> ((Object[]) array)[index];
        };
    }

    void store(Object array, int index, @Nullable Object element) {
        switch (this) {
            case INT -> ((int[]) array)[index] = (Integer) element;
            case LONG -> ((long[]) array)[index] = (Long) element;
            case DOUBLE -> ((double[]) array)[index] = (Double) element;
            case OBJECT -> ((Object[]) array)[index] = element;
        }
    }
}
