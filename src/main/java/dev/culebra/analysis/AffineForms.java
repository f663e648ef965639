package dev.culebra.analysis;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Copier;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * The integers that grow by the same invariant amount, their <em>slope</em>, in each iteration of a loop: {@code i},
 * {@code n - 1 - i}, {@code k * n + j}. It emits their first values and slopes before the loop. As the arithmetic
 * wraps, so do these; only a widening is not linear when its operand wraps.
 */
public final class AffineForms {
    private static final int MAX_DEPTH = 6;

    private final Loop loop;

    public AffineForms(Loop loop) {
        this.loop = loop;
    }

    /** Adds to {@code widened} the ints that must not wrap for the answer to hold. */
    public boolean isLinear(Value value, List<Value> widened) {
        return isLinear(value, widened, MAX_DEPTH);
    }

    private boolean isLinear(Value value, List<Value> widened, int depth) {
        if (!loop.defines(value)) return true;
        if (depth == 0 || !value.type.isInteger()) return false;
        Value[] args = value.args;
        boolean hasLinearForm = switch (value.op) {
            case PARAM -> value.block == loop.header && InductionVariable.of(value) != null;
            case ADD, SUB, NEG -> true;
            case MUL -> !loop.defines(args[0]) || !loop.defines(args[1]);
            case SHL -> !loop.defines(args[1]);
            case CONVERT -> args[0].type.isInteger();
            default -> false;
        };
        if (!hasLinearForm) return false;
        if (value.op == Op.CONVERT && value.type.kind == Kind.I64) widened.add(args[0]);
        for (Value arg : args) if (!isLinear(arg, widened, depth - 1)) return false;
        return true;
    }

    /** Emits a value as it is in the first iteration. The header's parameters must be bound to their initial values. */
    public Value emitFirst(Value value, Copier copier, Builder b) {
        if (!loop.defines(value) || value.op == Op.PARAM) return copier.map(value);
        Value[] args = new Value[value.args.length];
        for (int k = 0; k < args.length; k++) args[k] = emitFirst(value.args[k], copier, b);
        return b.emit(value.op, value.type, args);
    }

    /** Tells whether a sum of counters and invariants has a given slope. */
    public boolean hasSlope(Value value, long slope) {
        if (!loop.defines(value)) return slope == 0;
        if (!isLinear(value, new ArrayList<>())) return false;
        if (value.op == Op.PARAM) {
            InductionVariable variable = Objects.requireNonNull(InductionVariable.of(value));
            return variable.hasConstantStep() && variable.stride() == slope;
        }
        if (value.op != Op.ADD && value.op != Op.SUB) return false;
        if (!loop.defines(value.args[1])) return hasSlope(value.args[0], slope);
        return !loop.defines(value.args[0]) && hasSlope(value.args[1], value.op == Op.ADD ? slope : -slope);
    }

    public Value emitSlope(Value value, Copier copier, Builder b) {
        if (!loop.defines(value)) return b.constant(value.type, 0);
        if (value.op == Op.PARAM)
            return Objects.requireNonNull(InductionVariable.of(value)).step(b, copier);
        boolean scales = value.op == Op.MUL || value.op == Op.SHL;
        int varying = value.op == Op.MUL && loop.defines(value.args[1]) ? 1 : 0;
        Value[] args = new Value[value.args.length];
        for (int k = 0; k < args.length; k++) {
            args[k] = scales && k != varying ? copier.map(value.args[k]) : emitSlope(value.args[k], copier, b);
        }
        return b.emit(value.op, value.type, args);
    }
}
