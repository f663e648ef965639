package dev.culebra.engine.wrap;

import dev.culebra.runtime.Unchecked;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import org.jspecify.annotations.Nullable;

/**
 * Knows the lambdas for which Kotlin writes a class of its own: the serializable ones, and before Kotlin 2 nearly all.
 * No program can name such a class, so a wrapper with the same interfaces can stand for its objects.
 */
final class KotlinLambdas {
    /** This is the kind that Kotlin's metadata gives a class which has no declaration in the source. */
    private static final int SYNTHETIC_CLASS = 3;

    private KotlinLambdas() {}

    /** Gives the one interface method that such a lambda implements, and null for any other class. */
    static @Nullable Method methodOf(Class<?> type) {
        Class<?> parent = type.getSuperclass();
        boolean isPlain =
                parent == Object.class || (parent != null && parent.getName().equals("kotlin.jvm.internal.Lambda"));
        if (!isPlain || kindOf(type) != SYNTHETIC_CLASS) return null;
        Method only = null;
        for (Class<?> named : type.getInterfaces()) {
            for (Method method : named.getMethods()) {
                if (!Modifier.isAbstract(method.getModifiers()) || isRedeclaredEquals(method)) continue;
                if (only != null) return null;
                only = method;
            }
        }
        return only;
    }

    private static boolean isRedeclaredEquals(Method method) {
        return method.getName().equals("equals")
                && method.getParameterCount() == 1
                && method.getParameterTypes()[0] == Object.class;
    }

    private static int kindOf(Class<?> type) {
        for (Annotation annotation : type.getDeclaredAnnotations()) {
            if (!annotation.annotationType().getName().equals("kotlin.Metadata")) continue;
            try {
                return (int) annotation.annotationType().getMethod("k").invoke(annotation);
            } catch (ReflectiveOperationException e) {
                throw Unchecked.rethrow(e);
            }
        }
        return 0;
    }
}
