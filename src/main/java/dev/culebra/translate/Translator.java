package dev.culebra.translate;

import dev.culebra.binding.DueClass;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Refusal;
import dev.culebra.translate.state.Findings;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.reflect.Method;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Translates a method, and all that it calls, for the kind of arguments that one call has. Thread-safe. */
public final class Translator {
    private final MemberAccess access;
    private final UnaryOperator<@Nullable Object> unwrap;

    /**
     * @param lookup the user's access to a module that is not open
     * @param unwrap gives the lambda inside a wrapped function, and null for any other object
     */
    public Translator(MethodHandles.@Nullable Lookup lookup, UnaryOperator<@Nullable Object> unwrap) {
        this.access = new MemberAccess(lookup);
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
        Findings hinted = new Findings(true);
        try {
            return new TranslationDriver(access, unwrap, root, samples, hinted).translate();
        } catch (Refusal refusal) {
            if (!refusal.isLimit() || !hinted.holds(Findings.USES_HINTS)) throw refusal;
            Findings plain = new Findings(false);
            plain.note(refusal.summary() + ", so Jit.constant is ignored");
            try {
                return new TranslationDriver(access, unwrap, root, samples, plain).translate();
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
        return new TranslationDriver(access, unwrap, root, arguments, new Findings(false)).classDueFirst();
    }
}
