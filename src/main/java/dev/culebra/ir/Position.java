package dev.culebra.ir;

import org.jspecify.annotations.Nullable;

/**
 * A place in the source, and the call through which it was inlined.
 *
 * @param line 0 where it is unknown
 * @param offset the index of a bytecode in its method, or of a character in a formula; -1 where it is unknown
 */
public record Position(
        String method,
        String file,
        int line,
        int offset,
        @Nullable Position caller) {
    public static final Position NONE = new Position("", "", 0, null);

    public Position(String method, String file, int line, @Nullable Position caller) {
        this(method, file, line, -1, caller);
    }

    @Override
    public String toString() {
        return line > 0 ? file + ":" + line : method;
    }
}
