package dev.culebra.bytecode;

import java.lang.invoke.MethodHandles;
import java.lang.reflect.Method;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Translates a method, and all that it calls, for the kind of arguments that one call has. Thread-safe. */
public final class Translator {
    /** Stands for an argument before any call: it is assumed to have exactly its declared type. */
    public static final Object UNKNOWN = new Object();

    private final Rights rights;
    private final UnaryOperator<@Nullable Object> unwrap;

    /**
     * @param lookup the user's access to a module that is not open
     * @param unwrap gives the lambda inside a wrapped function, and null for any other object
     */
    public Translator(MethodHandles.@Nullable Lookup lookup, UnaryOperator<@Nullable Object> unwrap) {
        this.rights = new Rights(lookup);
        this.unwrap = unwrap;
    }

    /**
     * Translates for these arguments, and for all others that pass the result's assumptions.
     *
     * @param root a static method, one of {@link RangeLoops}, or an interface method, such as a lambda's
     * @param samples this call's arguments, boxed, after the receiver if there is one
     * @throws Refusal if the code must run as Java
     */
    public Translation translate(Method root, @Nullable Object... samples) {
        Kernel hinted = new Kernel(rights, unwrap, root, samples, new Lessons(true));
        try {
            return hinted.translate();
        } catch (Refusal refusal) {
            if (!refusal.isLimit || !hinted.lessons.hasUsedHints) throw refusal;
            Lessons plain = new Lessons(false);
            plain.notes.add(refusal.summary() + ", so Jit.constant is ignored");
            try {
                return new Kernel(rights, unwrap, root, samples, plain).translate();
            } catch (Refusal again) {
                throw refusal;
            }
        }
    }

    /**
     * Follows the start of one call, without any effect. Gives null if the call would first store, write a field or
     * throw, and also if that cannot be told quickly.
     *
     * @param arguments as for {@link #translate}
     */
    public @Nullable DueClass classDueFirst(Method root, @Nullable Object... arguments) {
        return new Kernel(rights, unwrap, root, arguments, new Lessons(false)).classDueFirst();
    }
}
