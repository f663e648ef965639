package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.narrow.Idioms.Idiom;
import dev.culebra.vector.narrow.Idioms.IdiomForm;

/**
 * A sum. Its shares are as wide as the variable, but its terms are not widened one by one: neighbouring lanes are added
 * as they are widened, eight bytes or two shorts at a time, and a distance or a product comes free with that.
 */
final class LaneSum implements Accumulator {
    private static final int MAX_SPLITS = 4;

    private final Value term;
    private final boolean isLong;

    LaneSum(Value term) {
        this.term = term;
        isLong = term.type == Type.I64;
    }

    @Override
    public Value start(Parts parts, Value initial) {
        return parts.b.constant(parts.type(term.type.kind.bits), 0);
    }

    @Override
    public Value advance(NarrowValues values, Value shares) throws Obstacle {
        return values.parts.b.op(Op.ADD, shares, sum(values, term, MAX_SPLITS));
    }

    @Override
    public Value finish(NarrowValues values, Value shares, Value initial) {
        Builder b = values.parts.b;
        return b.op(Op.ADD, initial, b.emit(Op.REDUCE, initial.type, 0, Op.ADD, shares));
    }

    /** Emits a vector of shares that add up to a value's lanes. */
    private Value sum(NarrowValues values, Value value, int splits) throws Obstacle {
        Parts parts = values.parts;
        Builder b = parts.b;
        LaneWidths widths = values.widths;
        ValueRanges ranges = widths.ranges;
        if (value.op == Op.CONVERT && value.type == Type.I64 && value.args[0].type == Type.I32)
            return sum(values, value.args[0], splits);
        int width = widths.of(value, term.type.kind.bits);
        if (width == Byte.SIZE) return sumOfBytes(values, value);
        // An int that has wrapped is not the sum or the product of its operands, as a long sees it.
        boolean isExact = value.op.isLanewise() && (value.type == term.type || ranges.cannotWrap(value));
        if (isExact
                && value.op == Op.MUL
                && ranges.fits(value.args[0], Short.SIZE, true)
                && ranges.fits(value.args[1], Short.SIZE, true)) {
            Value[] products =
                    dot(parts, values.lanes(value.args[0], Short.SIZE), values.lanes(value.args[1], Short.SIZE));
            return sumOfPairs(parts, products, ranges.of(value));
        }
        if (width == Short.SIZE) return sumOfShorts(values, value);
        if (isExact && splits > 0 && (value.op == Op.ADD || value.op == Op.SUB)) {
            return b.op(value.op, sum(values, value.args[0], splits - 1), sum(values, value.args[1], splits - 1));
        }
        if (isExact && value.op == Op.NEG) return b.op(Op.NEG, sum(values, value.args[0], splits));
        Value[] ints = values.lanes(value, width);
        return parts.combine(Op.ADD, isLong ? parts.widen(ints, Long.SIZE, true) : ints);
    }

    /** Flipping the top bit makes a signed byte unsigned and 128 larger, which a distance does not notice. */
    private Value sumOfBytes(NarrowValues values, Value value) throws Obstacle {
        Parts parts = values.parts;
        Idiom idiom = values.widths.idioms.find(value, Byte.SIZE);
        if (idiom != null && idiom.form() == IdiomForm.DISTANCE && idiom.bits() == Byte.SIZE) {
            int flip = idiom.isSigned() ? Byte.MIN_VALUE : 0;
            return distances(
                    parts, flipped(values, idiom.x(), Byte.SIZE, flip), flipped(values, idiom.y(), Byte.SIZE, flip));
        }
        int flip = values.widths.ranges.of(value).low() < 0 ? Byte.MIN_VALUE : 0;
        return plusEach(
                parts, distances(parts, flipped(values, value, Byte.SIZE, flip), parts.constant(0, Byte.SIZE)), flip);
    }

    /** Flipping the top bit makes an unsigned short signed and 32,768 smaller. */
    private Value sumOfShorts(NarrowValues values, Value value) throws Obstacle {
        Parts parts = values.parts;
        ValueRanges ranges = values.widths.ranges;
        int flip = ranges.fits(value, Short.SIZE, true) ? 0 : -Short.MIN_VALUE;
        Value[] shorts = flipped(values, value, Short.SIZE, flip);
        if (ranges.fits(value, Short.SIZE - 1, true)) shorts = new Value[] {parts.combine(Op.ADD, shorts)};
        Value[] pairs = dot(parts, shorts, parts.constant(1, Short.SIZE));
        return plusEach(parts, sumOfPairs(parts, pairs, ValueRanges.ofLane(Short.SIZE, true)), flip);
    }

    private static Value[] flipped(NarrowValues values, Value value, int width, int bit) throws Obstacle {
        return values.parts.apply(Op.XOR, values.lanes(value, width), bit);
    }

    /** Adds a number for each iteration of the trip. */
    private static Value plusEach(Parts parts, Value shares, long number) {
        return parts.b.op(Op.ADD, shares, number * parts.iterations / shares.type.lanes);
    }

    private Value distances(Parts parts, Value[] x, Value[] y) {
        return parts.as(term.type.kind.bits, parts.b.emit(Op.SUM_DISTANCES, parts.type(Long.SIZE), x[0], y[0]));
    }

    private static Value[] dot(Parts parts, Value[] x, Value[] y) {
        Value[] sums = new Value[x.length];
        for (int p = 0; p < sums.length; p++)
            sums[p] = parts.b.emit(Op.DOT_PAIRS, parts.type(Integer.SIZE), x[p], y[p]);
        return sums;
    }

    /** Adds up vectors of ints, each of which is the sum of two terms in a range. */
    private Value sumOfPairs(Parts parts, Value[] pairs, Interval terms) {
        if (!isLong) return parts.combine(Op.ADD, pairs);
        if (terms.isWithin(ValueRanges.ofLane(Integer.SIZE - 2, true))) {
            return parts.combine(Op.ADD, parts.widen(new Value[] {parts.combine(Op.ADD, pairs)}, Long.SIZE, true));
        }
        // Two products of shorts can come to 2^31, which wraps. One less than that sum never does.
        Value[] lowered = new Value[pairs.length];
        for (int p = 0; p < pairs.length; p++) lowered[p] = parts.b.op(Op.ADD, pairs[p], -1);
        Value[] longs = parts.widen(lowered, Long.SIZE, true);
        return parts.b.op(Op.ADD, parts.combine(Op.ADD, longs), longs.length);
    }
}
