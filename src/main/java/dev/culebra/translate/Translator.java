package dev.culebra.translate;

import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.Translation;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Refusal;
import dev.culebra.translate.state.Findings;
import java.lang.invoke.MethodHandles;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Translates a method, and all that it calls, for the kind of arguments that one call has. Thread-safe. */
public final class Translator {
    final MemberAccess access;
    final UnaryOperator<@Nullable Object> unwrap;
    final Feedback feedback;

    /**
     * @param lookup the user's access to a module that is not open
     * @param unwrap gives the lambda inside a wrapped function, and null for any other object
     */
    public Translator(
            MethodHandles.@Nullable Lookup lookup, UnaryOperator<@Nullable Object> unwrap, Feedback feedback) {
        this.feedback = feedback;
        this.access = new MemberAccess(lookup);
        this.unwrap = unwrap;
    }

    /**
     * Translates for these arguments, and for all others that pass the result's assumptions.
     *
     * @param samples this call's arguments, boxed, after the receiver if there is one
     * @throws Refusal if the code must run as Java
     */
    public Translation translate(EntryPoint root, @Nullable Object... samples) {
        Findings hinted = new Findings(true);
        try {
            return new TranslationDriver(this, root, samples, hinted).translate();
        } catch (Refusal refusal) {
            Findings other = otherWay(refusal, hinted);
            if (other == null) throw refusal;
            try {
                return new TranslationDriver(this, root, samples, other).translate();
            } catch (Refusal again) {
                throw again.awaited() != null ? again : refusal;
            }
        }
    }

    /** Gives what to start a second try with, for a kernel that has passed a limit. Gives null if nothing would help. */
    private @Nullable Findings otherWay(Refusal refusal, Findings first) {
        Findings second = new Findings(false);
        if (refusal.isLimit() && first.holds(Findings.USES_HINTS)) {
            second.note(refusal.summary() + ", so Jit.constant is ignored");
            return second;
        }
        second.learn(Findings.OUTLINES);
        return refusal.isTooLong() && !feedback.awaitsHistory() && first.holds(Findings.REPEATS_LARGE_CALL)
                ? second
                : null;
    }
}
