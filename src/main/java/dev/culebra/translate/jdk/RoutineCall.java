package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.InlinedCall;
import java.util.Arrays;

/** {@code Math.exp} and its kin, which become {@link MathRoutines}. Their last place may differ from the JVM's. */
enum RoutineCall implements Intrinsic {
    INEXACT;

    @Override
    public Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        Builder b = walk.here().b();
        Value[] x = Arrays.copyOf(arguments, arguments.length, Value[].class);
        // HotSpot makes a square one multiplication too, so it is exact.
        if (call.name.equals("pow") && x[1].isConstant(Double.doubleToRawLongBits(2))) return b.op(Op.MUL, x[0], x[0]);
        if (isHidden(walk)) {
            if (walk.findings().holds(Findings.SHARES_WORK_WITH_JAVA)) {
                throw new Refusal(
                        "Math." + call.name + " where Java could not give it the same last place",
                        "Call it from a plain method, not a constructor or a recursion, or use StrictMath.");
            }
            walk.findings().learn(Findings.HIDES_INEXACT_MATH);
        }
        walk.findings().learn(Findings.USES_INEXACT_MATH);
        return b.call(MathRoutines.get(call.name), x);
    }

    /** Java gives native code's bits only if it comes here through copies of all the methods on the way. */
    private static boolean isHidden(IntrinsicContext walk) {
        if (walk.here().isInRecursion()) return true;
        for (InlinedCall call = walk.here().frame(); call != null; call = call.caller) {
            if (!call.isPlumbing && !(call.mayUseInexactMath() && walk.memberAccess().canCopy(call.method))) return true;
        }
        return false;
    }
}
