package dev.culebra.translate.exit;

import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Frame;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.Findings.Fact;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Lets a function other than the entry give up. Java cannot be handed the frames on the native stack. But a function that
 * has not changed memory can return with a code in the frame, and its caller then leaves for Java to make the whole call.
 */
final class Bailouts {
    /** A function has been called before all of it was walked, and so before all its codes were known. */
    private static final Fact<Void> CALLS_UNFINISHED = new Fact<>();

    /** The code for a path that has never run. That of any other reason is above it. */
    static final int UNEXPLORED = 1;

    static final int WORD = Frame.MAX_OUTPUTS - 1;

    private final CurrentPoint here;
    private final Findings findings;

    Bailouts(CurrentPoint here, Findings findings) {
        this.here = here;
        this.findings = findings;
    }

    boolean isPossible() {
        return here.isInRecursion() && here.state().changedCalls == 0;
    }

    void noteUnfinishedCallee() {
        findings.learn(CALLS_UNFINISHED);
    }

    /** Gives the reasons for which functions give up, by their codes. A path that has never run has none. */
    Map<Integer, @Nullable Refusal> known() {
        return findings.bailouts();
    }

    /** Gives the code of a reason. The engine must tell awaited classes apart, and all other causes may share a code. */
    int codeOf(@Nullable Refusal cause) {
        for (Map.Entry<Integer, @Nullable Refusal> entry : known().entrySet()) {
            Refusal other = entry.getValue();
            if (other == null ? cause == null : cause != null && cause.awaited() == other.awaited())
                return entry.getKey();
        }
        int code = cause == null ? UNEXPLORED : UNEXPLORED + 1 + known().size();
        known().put(code, cause);
        if (findings.holds(CALLS_UNFINISHED)) findings.markStale();
        return code;
    }
}
