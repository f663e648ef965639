package dev.culebra.vector.analysis;

import dev.culebra.analysis.InductionVariable;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.List;
import java.util.Objects;

/**
 * Guesses the stride that a varying integer has in most strips. {@code i % width}, {@code (head + i) & 1023} and {@code
 * min(i + 1, last)} go up by one nearly everywhere, and {@code i >>> 6} nearly always stays. An access by such an index
 * tests the guess, and gathers or scatters only where it fails.
 */
public final class LikelyStrides {
    static final long NONE = Long.MIN_VALUE;
    /** A run shorter than this breaks too many strips. */
    private static final int LONG_RUN = 32;

    private final ShapeAnalysis shapes;
    private final int direction;
    private final ValueMap<Long> guesses;

    /** {@code direction} is 1 if each lane has the iteration after that of the lane below, and -1 if it has the one before. */
    public LikelyStrides(LoopBody body, ShapeAnalysis shapes, int direction) {
        this.shapes = shapes;
        this.direction = direction;
        guesses = new ValueMap<>(body);
        for (Value value : body.values) {
            if (value.type == Type.VOID || !shapes.of(value).varies() || value.type.isFloat()) continue;
            boolean isCarried = value.op == Op.PARAM && value.block.isLoopHeader();
            long guess = isCarried ? ofCounter(value, body) : guess(value, body.operands(value));
            if (guess != NONE) guesses.put(value, guess);
        }
    }

    /** Gives a value's likely stride, or {@link #NONE}. */
    public long of(Value value) {
        Shape shape = shapes.of(value);
        Long guess = guesses.find(value);
        return !shape.varies() ? direction * shape.stride() : guess == null ? NONE : guess;
    }

    /** Tells whether the lanes of an access mostly touch neighbouring elements, or for a load, one and the same. */
    public boolean isMostlyCheap(Value access) {
        long stride = shapes.operand(access, 1).varies() ? of(access.index()) : NONE;
        return (stride == 0 && access.op == Op.LOAD) || AccessForms.elementStride(access.access(), stride) == 1;
    }

    /** Guesses for the counter of an inner loop, whose lanes keep the differences that they start with. */
    private long ofCounter(Value param, LoopBody body) {
        Loop loop = Objects.requireNonNull(param.block.loop());
        InductionVariable counter = loop == body.loop ? null : InductionVariable.of(param);
        return counter == null || !counter.hasConstantStep() ? NONE : of(param.argumentFrom(loop.preheader()));
    }

    private long guess(Value value, List<Value> operands) {
        if (value.op == Op.PARAM) return either(operands);
        if (value.op == Op.SELECT) return either(operands.subList(1, 3));
        if (!value.op.isLanewise()) return NONE;
        Value last = operands.getLast();
        long left = of(operands.get(0));
        long right = of(last);
        if (left == NONE || right == NONE || last.type.isFloat()) return NONE;
        if (left == 0 && right == 0) return 0;
        boolean isSlow = left >= -1 && left <= 1;
        boolean isLarge = right == 0 && (!last.isConstant() || Long.compareUnsigned(last.imm, LONG_RUN - 1) >= 0);
        return switch (value.op) {
            case ADD -> left + right;
            case SUB -> left - right;
            case CONVERT, ZERO_EXTEND -> left;
            case MIN, MAX -> either(operands);
            case MUL -> last.isConstant() ? left * last.imm : NONE;
            case SHL -> last.isConstant() ? left << last.imm : NONE;
            case REM, AND -> isSlow && isLarge ? left : NONE;
            case DIV -> isSlow && isLarge ? 0 : NONE;
            case SHR, USHR -> isSlow && last.isConstant() && 1L << last.imm >= Byte.SIZE ? 0 : NONE;
            default -> NONE;
        };
    }

    /**
     * Guesses for a choice. One between what moves and what stands still is taken to be a clamp, which mostly lets it
     * move.
     */
    private long either(List<Value> choices) {
        long stride = 0;
        for (Value choice : choices) {
            long own = of(choice);
            if (own == NONE || (own != 0 && stride != 0 && own != stride)) return NONE;
            if (own != 0) stride = own;
        }
        return stride;
    }
}
