package dev.culebra.vector.analysis;

import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/**
 * A counter whose high bits choose a word, as the {@code i} of {@code bits[i >>> 6]} does. Trips are cut so that none spans
 * two words. In every trip the word is then uniform, and the place in it strided.
 *
 * @param counter a closed value that goes up by one
 * @param period how many iterations in a row have the same word, a power of two
 */
public record WordPhase(Value counter, int period) {
    /** A store gains from this many iterations in a word. A load has other good forms, so its words must hold whole trips. */
    private static final int MIN_STORED = 8;

    private static final int MIN_LOADED = 32;
    private static final int MAX_PERIOD = 64;

    /** Gives null if no access has such an index, or trips must start elsewhere. */
    public static @Nullable WordPhase of(LoopBody body, ShapeAnalysis shapes) {
        WordPhase found = null;
        for (Value value : body.values) {
            if (value.op == Op.SUM_ADD
                    || (value.op == Op.LOAD && value.access().region().mayFault())) return null;
            if (!value.isAccess() || !body.loop.defines(value.index())) continue;
            Value word = value.index();
            if (word.op == Op.ADD) word = word.args[shapes.of(word.args[0]).isInvariant() ? 1 : 0];
            if ((word.op != Op.SHR && word.op != Op.USHR) || !word.args[1].isConstant()) continue;
            Shape counter = shapes.of(word.args[0]);
            int period = 1 << Math.min(word.args[1].imm, Integer.numberOfTrailingZeros(MAX_PERIOD));
            if (!counter.isClosed()
                    || counter.stride() != 1
                    || period < (value.op == Op.STORE ? MIN_STORED : MIN_LOADED)) continue;
            if (found == null || (value.op == Op.STORE && period <= found.period))
                found = new WordPhase(word.args[0], period);
        }
        return found;
    }

    /** Gives the shape of a value that takes the counter's high or low bits, or else null. */
    @Nullable
    Shape shapeOf(Value value) {
        if (value.args.length != 2 || value.args[0] != counter || !value.args[1].isConstant()) return null;
        long operand = value.args[1].imm;
        return switch (value.op) {
            case SHR, USHR -> operand >= Integer.numberOfTrailingZeros(period) ? Shape.UNIFORM : null;
            case AND ->
                (~operand & (period - 1)) == 0
                        ? new Shape(false, 1, false)
                        : (operand & (period - 1)) == 0 ? Shape.UNIFORM : null;
            default -> null;
        };
    }

    /** Gives the mask of the counter's bits that a shift's count has, or 0 if it is no such count. */
    public long bitsIn(Value count, int width) {
        Value value = count;
        long mask = width - 1L;
        while (value != counter) {
            if (value.op == Op.AND && value.args[1].isConstant()) mask &= value.args[1].imm;
            else if (value.op != Op.ZERO_EXTEND && (value.op != Op.CONVERT || !value.args[0].type.isInteger()))
                return 0;
            value = value.args[0];
        }
        return (~mask & (period - 1)) == 0 ? mask : 0;
    }
}
