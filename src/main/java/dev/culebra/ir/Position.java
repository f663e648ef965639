package dev.culebra.ir;

import org.jspecify.annotations.Nullable;

/** A line of source, and the call through which it was inlined. The line is 0 where it is unknown. */
public record Position(String method, String file, int line, @Nullable Position caller) {
    public static final Position NONE = new Position("", "", 0, null);

    @Override
    public String toString() {
        return line > 0 ? file + ":" + line : method;
    }
}
