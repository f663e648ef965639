package dev.culebra.ir;

import java.util.List;

/** A piece of a listing, with its own line break if it ends a line, and where in the source it came from. */
public record Span(String text, Position origin) {
    public static String join(List<Span> listing) {
        StringBuilder text = new StringBuilder();
        for (Span span : listing) text.append(span.text);
        return text.toString();
    }
}
