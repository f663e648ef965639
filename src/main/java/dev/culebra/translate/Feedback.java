package dev.culebra.translate;

import dev.culebra.classfile.BranchHistory;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * What the running of a site so far means for its next translation.
 *
 * @param history if there is one, the paths that it has never seen become exits
 * @param isAdaptive whether the site may leave its calls to Java, and gathers a history if the kernel is too long
 * @param sharesWorkWithJava whether Java runs some of the same calls, so that both must give {@code Math} the same bits
 * @param forcedExits for tests, picks instructions by a hash of their place, at which to leave for no reason
 */
public record Feedback(
        @Nullable BranchHistory history,
        boolean isAdaptive,
        boolean sharesWorkWithJava,
        @Nullable LongPredicate forcedExits) {
    public static final Feedback NONE = new Feedback(null, false, false, null);

    boolean awaitsHistory() {
        return isAdaptive && history == null;
    }
}
