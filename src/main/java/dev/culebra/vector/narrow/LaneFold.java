package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** An extreme or a logical fold. Its shares are as narrow as its terms, since none can grow beyond them. */
final class LaneFold implements Accumulator {
    private final Op op;
    private final Value term;
    private final int width;
    private final Interval range;
    private final @Nullable Long absent;
    private final @Nullable Value mark;

    /**
     * A fold that comes to {@code absent} has had no term. With a {@code mark}, the variable becomes that if any term
     * is not 0.
     */
    LaneFold(Op op, Value term, LaneWidths widths, @Nullable Long absent, @Nullable Value mark) throws Obstacle {
        this.op = op;
        this.term = term;
        this.absent = absent;
        this.mark = mark;
        width = widths.exact(term);
        range = widths.ranges.of(term);
        if (width > Integer.SIZE) throw new Obstacle("it needs lanes of 64 bits");
    }

    @Override
    public Value start(Parts parts, Value initial) {
        return parts.constant(op == Op.MIN ? range.high() : op == Op.MAX ? range.low() : op == Op.AND ? -1 : 0, width)[
                0];
    }

    @Override
    public Value advance(NarrowValues values, Value shares) throws Obstacle {
        boolean isSigned = range.isWithin(ValueRanges.ofLane(width, true));
        Op inLanes = isSigned ? op : op == Op.MIN ? Op.MIN_UNSIGNED : op == Op.MAX ? Op.MAX_UNSIGNED : op;
        return values.parts.b.op(inLanes, shares, values.parts.combine(inLanes, values.lanes(term, width)));
    }

    @Override
    public Value finish(NarrowValues values, Value shares, Value initial) {
        Parts parts = values.parts;
        Builder b = parts.b;
        Value ints = parts.combine(op, parts.widen(new Value[] {shares}, Integer.SIZE, range.low() < 0));
        Value all = b.convert(Op.CONVERT, initial.type.kind, b.emit(Op.REDUCE, Type.I32, 0, op, ints));
        if (mark != null) return b.op(Op.SELECT, b.op(Op.EQ, all, 0), initial, values.scalar(mark));
        Value folded = b.op(op, initial, all);
        return absent == null ? folded : b.op(Op.SELECT, b.op(Op.EQ, all, absent), initial, folded);
    }
}
