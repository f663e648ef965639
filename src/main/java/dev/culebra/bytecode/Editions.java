package dev.culebra.bytecode;

import dev.culebra.bytecode.Ref.Bound;
import org.jspecify.annotations.Nullable;

/**
 * Notices that jshell has redefined a class in place, as it does when a method is typed again. The JDK has no query for
 * that, but it then drops what reflection has cached, so {@link Class#getSimpleName} gives a new string.
 */
final class Editions {
    private Editions() {}

    /** An object that stays the same until the class is redefined; null unless the class is jshell's. */
    static @Nullable Object of(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        boolean isSnippet = loader != null && loader.getClass().getName().startsWith("jdk.jshell.");
        return isSnippet ? type.getNestHost().getSimpleName() : null;
    }

    /** Has each call check that the class is still what was translated. */
    static void assumeUnchanged(Class<?> type, Paths paths) {
        if (of(type) == null) return;
        Path snippet = paths.pathOf((Bound) paths.constant(type.getNestHost(), false));
        Path edition = paths.step(
                Editions.class, "edition", Library.method(Class.class, "getSimpleName", String.class), snippet);
        paths.pin(paths.bound(edition, String.class), false);
    }
}
