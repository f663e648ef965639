package dev.culebra.vector.analysis;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;

/**
 * Guesses whether an index creeps upwards by less than one in each iteration, as {@code i / 3}, {@code (int) (i * ratio)}
 * and {@code i * width >>> 6} do. The lanes of a load then mostly want elements of one vector.
 */
public final class NearbyIndices {
    private static final int MAX_DEPTH = 8;

    private NearbyIndices() {}

    /** Tells whether a load has such an index. */
    public static boolean creeps(Value load, ShapeAnalysis shapes) {
        boolean isPlain = AccessForms.isArrayLoad(load)
                && load.memory().isConstant()
                && shapes.operand(load, 1).varies();
        return isPlain && rises(load.index(), false, shapes, MAX_DEPTH);
    }

    /** Tells whether a value is a counter that has been scaled down, on the way to it or {@code isDivided} after it. */
    private static boolean rises(Value value, boolean isDivided, ShapeAnalysis shapes, int depth) {
        Shape shape = shapes.of(value);
        if (!shape.varies()) return isDivided && shape.stride() > 0;
        if (value.op == Op.PARAM) return isDivided && value.block.isLoopHeader() && InductionVariable.of(value) != null;
        if (depth == 0 || !value.op.isLanewise() || value.args.length > 2) return false;
        int moving = value.args.length == 2
                        && value.op.isCommutative()
                        && shapes.of(value.args[0]).isUniform()
                ? 1
                : 0;
        if (value.args.length == 2 && !shapes.of(value.args[1 - moving]).isUniform()) return false;
        return switch (value.op) {
            case SHR, USHR, DIV, MUL_HIGH, MUL_HIGH_UNSIGNED -> rises(value.args[moving], true, shapes, depth - 1);
            case MUL -> rises(value.args[moving], isDivided || value.type.isFloat(), shapes, depth - 1);
            case ADD, SUB, SHL, MIN, MAX, CONVERT, ZERO_EXTEND, FLOOR ->
                rises(value.args[moving], isDivided, shapes, depth - 1);
            default -> false;
        };
    }
}
