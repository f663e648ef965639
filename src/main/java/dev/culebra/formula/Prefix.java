package dev.culebra.formula;

import org.jspecify.annotations.Nullable;

/** A library's name before a function or a constant. Where that library means something else by it, so do we. */
enum Prefix {
    /** There is no prefix, or that of a {@code math} module. */
    NONE,
    JAVA,
    NUMPY;

    /** Returns the library that a word before a dot names, or null if it names none. */
    static @Nullable Prefix named(String word) {
        return switch (word) {
            case "Math", "StrictMath", "Double" -> JAVA;
            case "np", "numpy" -> NUMPY;
            case "math" -> NONE;
            default -> null;
        };
    }

    static Prefix of(Token name) {
        if (name.kind() != Token.Kind.PREFIXED_NAME) return NONE;
        Prefix prefix = named(name.text().substring(0, name.text().indexOf('.')));
        return prefix == null ? NONE : prefix;
    }

    /** Returns a name without its prefix. */
    static String strip(Token name) {
        return name.kind() == Token.Kind.PREFIXED_NAME
                ? name.text().substring(name.text().indexOf('.') + 1)
                : name.text();
    }
}
