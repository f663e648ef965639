package dev.culebra.engine.compile;

import dev.culebra.ir.Program;
import dev.culebra.ir.Span;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A kernel as one step of its compilation left it, as a listing or as IR, and the time that the step took. */
public record Stage(
        String name, List<Span> listing, @Nullable Program program, long nanos) {
    /** The name of the first stage that has IR. */
    public static final String TRANSLATE = "translate";

    /** The name of the vectoriser's stage. */
    public static final String VECTORIZE = "vectorize";

    public static Stage of(String name, List<Span> listing) {
        return new Stage(name, listing, null, 0);
    }

    static Stage of(String name, Program program, long nanos) {
        return new Stage(name, List.of(), program, nanos);
    }

    public String text() {
        return program != null ? program.toString() : Span.join(listing);
    }
}
