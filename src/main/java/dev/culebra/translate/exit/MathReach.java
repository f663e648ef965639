package dev.culebra.translate.exit;

import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Refusal;
import dev.culebra.translate.state.CurrentPoint;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.InlinedCall;

/**
 * Keeps native code and Java in agreement about {@code Math.exp} and its kin. Java gives native code's bits only where it
 * comes through copies of all the methods on the way. A call anywhere else, as in a constructor, is <em>hidden</em>.
 * Copies reach the functions of a stream, whether its loop is the JDK's or a stand-in.
 */
public final class MathReach {
    private MathReach() {}

    /** Notes that the current instruction is such a call, or a recursion that may lead to one. */
    public static void note(CurrentPoint here, MemberAccess access, Findings findings) {
        for (InlinedCall call = here.frame(); call != null; call = call.caller) {
            if (call.isPlumbing || call.isOfStream() || (call.mayUseInexactMath() && access.canCopy(call.method)))
                continue;
            if (findings.holds(Findings.SHARES_WORK_WITH_JAVA)) {
                throw new Refusal(
                        "Math.exp or its kin under " + call.method.title()
                                + ", where Java could not give it the same last place",
                        "Call it from a plain method of your own, or use StrictMath.");
            }
            findings.learn(Findings.HIDES_INEXACT_MATH);
            return;
        }
    }
}
