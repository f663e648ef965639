package dev.culebra.analysis;

import dev.culebra.ir.Block;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A loop's parameter that each iteration changes by the same amount: {@code stride} plus, if there is one, a value
 * from before the loop.
 */
public record InductionVariable(
        Value param, long stride, @Nullable Value addend) {
    /** Gives null unless this parameter of a loop's header is one. */
    public static @Nullable InductionVariable of(Value param) {
        Loop loop = Objects.requireNonNull(param.block.loop());
        InductionVariable found = null;
        for (Block latch : loop.latches()) {
            InductionVariable step = along(param.argumentFrom(latch), param, loop);
            if (step == null || (found != null && (found.stride != step.stride || found.addend != step.addend))) {
                return null;
            }
            found = step;
        }
        return found;
    }

    private static @Nullable InductionVariable along(Value next, Value param, Loop loop) {
        long stride = 0;
        Value addend = null;
        while (next != param) {
            if (!param.type.isInteger() || (next.op != Op.ADD && next.op != Op.SUB)) return null;
            Value right = next.args[1];
            if (right.isConstant()) {
                stride += next.op == Op.ADD ? right.imm : -right.imm;
                next = next.args[0];
            } else if (next.op == Op.ADD && addend == null && loop.defines(right) != loop.defines(next.args[0])) {
                addend = loop.defines(right) ? next.args[0] : right;
                next = loop.defines(right) ? right : next.args[0];
            } else {
                return null;
            }
        }
        return new InductionVariable(param, param.type.kind.normalize(stride), addend);
    }

    /** Tells whether each iteration adds just the constant {@link #stride}. */
    public boolean hasConstantStep() {
        return addend == null;
    }

    /** Emits the variable's value after so many iterations. {@code outer} maps what comes from before the loop. */
    public Value after(Builder b, Value iterations, Copier outer) {
        Value initial = outer.map(param);
        if (stride == 0 && addend == null) return initial;
        return b.op(Op.ADD, initial, b.op(Op.MUL, b.convert(Op.CONVERT, param.type.kind, iterations), step(b, outer)));
    }

    public Value step(Builder b, Copier outer) {
        Value constant = b.constant(param.type, stride);
        return addend == null ? constant : b.op(Op.ADD, outer.map(addend), constant);
    }
}
