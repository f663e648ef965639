package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.translate.exit.MathReach;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.state.Findings;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Ref;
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
        // The ziggurat only compares this with a random number, which the last place decides once in some 10^18 draws.
        InlinedCall caller = walk.here().frame();
        boolean acceptsDraw = Classes.isJdk(caller.method.owner)
                && caller.arguments.length > 0
                && caller.arguments[0] instanceof Ref generator
                && RandomIntrinsic.isNative(generator);
        if (acceptsDraw) return b.call(MathRoutines.get(call.name), x);
        MathReach.note(walk.here(), walk.memberAccess(), walk.findings());
        walk.findings().learn(Findings.USES_INEXACT_MATH);
        return b.call(MathRoutines.get(call.name), x);
    }
}
