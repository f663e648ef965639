package dev.culebra.translate.jdk;

import dev.culebra.classfile.Bytecode;
import dev.culebra.classfile.Classes;
import dev.culebra.classfile.MemberAccess;
import dev.culebra.classfile.Refusal;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.probe.JdkClasses;
import dev.culebra.translate.flow.IntrinsicContext;
import dev.culebra.translate.flow.Intrinsics;
import dev.culebra.translate.state.InlinedCall;
import dev.culebra.translate.state.Ref.Bound;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** The methods that append to a list or a {@code StringBuilder} from outside, and those that see the effect. */
enum AppendIntrinsic implements Intrinsic {
    ADD,
    SIZE,
    IS_EMPTY,
    APPEND;

    @Override
    public @Nullable Object apply(IntrinsicContext walk, Bytecode call, Object[] arguments) {
        if (!(arguments[0] instanceof Bound target)) return null;
        if (this != APPEND && !JdkClasses.isResizableList(target.type)) return null;
        Builder b = walk.here().b();
        if (this == SIZE || this == IS_EMPTY) {
            Value size = walk.appends().sizeOf(target);
            return size == null || this == SIZE ? size : walk.here().intOf(b.op(Op.EQ, size, 0));
        }
        if (!walk.appends().isPremade(target) && !isNearLoop(walk)) {
            throw new Refusal(
                    "a call of " + call.owner.replace('/', '.') + "." + call.name + " on a "
                            + Classes.nameOf(target.type) + ", in a kernel with no loop",
                    "Return the value and let the caller append it, or make the caller's loop the kernel.");
        }
        MethodHandle method = MemberAccess.erase(walk.memberAccess().link(call, Object.class));
        walk.appends().append(target, method, arguments[1]);
        return this == APPEND ? target : call.result == 'V' ? Intrinsics.VOID : b.i32(1);
    }

    /** A log costs every call some tens of nanoseconds, which is too much for a kernel with no loop. */
    private static boolean isNearLoop(IntrinsicContext walk) {
        if (!walk.runsOnce()) return true;
        for (InlinedCall call = walk.here().frame(); call != null; call = call.caller) {
            if (!call.method.isHidden() && call.method.callTree().mayLoop()) return true;
        }
        return false;
    }
}
