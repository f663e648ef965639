package dev.culebra.engine.compile;

import dev.culebra.classfile.ClassCache;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Knows the classes of wrapped functions, so that a kernel which calls one can inline the lambda inside it. */
public final class WrappedLambdas {
    /** Gives the lambda inside a wrapper, and null for any other object. */
    public static final UnaryOperator<@Nullable Object> UNWRAP = new UnaryOperator<>() {
        @Override
        public @Nullable Object apply(@Nullable Object object) {
            if (object == null || !object.getClass().isHidden()) return null;
            Wrapper wrapper = of(object.getClass());
            return wrapper == null ? null : wrapper.unwrap(object);
        }
    };

    private static final ClassValue<AtomicReference<@Nullable Wrapper>> BY_CLASS = new ClassCache<>() {
        @Override
        protected AtomicReference<@Nullable Wrapper> computeValue(Class<?> type) {
            return new AtomicReference<>();
        }
    };

    /** Describes one class of wrapped functions. */
    public interface Wrapper {
        Object unwrap(Object wrapped);
    }

    private WrappedLambdas() {}

    public static void register(Class<?> type, Wrapper wrapper) {
        BY_CLASS.get(type).set(wrapper);
    }

    /** Gives null unless the class is that of wrapped functions. */
    public static @Nullable Wrapper of(Class<?> type) {
        return BY_CLASS.get(type).get();
    }
}
