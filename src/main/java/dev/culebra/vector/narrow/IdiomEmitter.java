package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.analysis.Obstacle;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Value;
import dev.culebra.vector.narrow.Idioms.Idiom;

/** Emits one of the {@link Idioms}. All bits of its lanes are right. */
final class IdiomEmitter {
    private final NarrowValues values;
    private final Parts parts;
    private final Idiom idiom;

    IdiomEmitter(NarrowValues values, Idiom idiom) {
        this.values = values;
        this.parts = values.parts;
        this.idiom = idiom;
    }

    Value[] emit(Value value) throws Obstacle {
        return switch (idiom.form()) {
            case SATURATED_SUM -> limited(value, onBoth(Op.ADD_SATURATED, Op.ADD_SATURATED_UNSIGNED));
            case SATURATED_DIFFERENCE -> limited(value, onBoth(Op.SUB_SATURATED, Op.SUB_SATURATED_UNSIGNED));
            case PACKED -> {
                Value[] wide = values.lanes(idiom.x(), values.widths.exact(idiom.x()));
                yield limited(value, parts.saturate(wide, idiom.bits(), idiom.isSigned()));
            }
            case DISTANCE -> parts.apply(Op.SUB, onBoth(Op.MAX, Op.MAX_UNSIGNED), onBoth(Op.MIN, Op.MIN_UNSIGNED));
            // A sum is twice the bits that both have, plus those that only one has.
            case MEAN_DOWN -> parts.apply(Op.ADD, onBoth(Op.AND, Op.AND), halfOfUnshared());
            case MEAN_UP ->
                idiom.isSigned()
                        ? parts.apply(Op.SUB, onBoth(Op.OR, Op.OR), halfOfUnshared())
                        : onBoth(Op.AVERAGE_UNSIGNED, Op.AVERAGE_UNSIGNED);
            case SCALED -> scaled((int) value.args[1].imm);
        };
    }

    /** Gives all 32 bits of the product of two shorts. */
    Value[] wholeProduct() throws Obstacle {
        return parts.join(onBoth(Op.MUL, Op.MUL), onBoth(Op.MUL_HIGH, Op.MUL_HIGH_UNSIGNED));
    }

    private Op pick(Op signed, Op unsigned) {
        return idiom.isSigned() ? signed : unsigned;
    }

    private Value[] onBoth(Op signed, Op unsigned) throws Obstacle {
        return parts.apply(
                pick(signed, unsigned), values.lanes(idiom.x(), idiom.bits()), values.lanes(idiom.y(), idiom.bits()));
    }

    private Value[] halfOfUnshared() throws Obstacle {
        return parts.apply(pick(Op.SHR, Op.USHR), onBoth(Op.XOR, Op.XOR), 1);
    }

    /** Applies the limits of a clamp that are closer than those of a lane. */
    private Value[] limited(Value clamp, Value[] saturated) {
        Interval kept = values.widths.ranges.of(clamp);
        Interval all = values.widths.ranges.of(Idioms.unlimited(clamp));
        Interval lane = ValueRanges.ofLane(idiom.bits(), idiom.isSigned());
        Value[] result = saturated;
        if (kept.high() < Math.min(all.high(), lane.high()))
            result = parts.apply(pick(Op.MIN, Op.MIN_UNSIGNED), result, kept.high());
        if (kept.low() > Math.max(all.low(), lane.low()))
            result = parts.apply(pick(Op.MAX, Op.MAX_UNSIGNED), result, kept.low());
        return result;
    }

    private Value[] scaled(int count) throws Obstacle {
        Op high = pick(Op.MUL_HIGH, Op.MUL_HIGH_UNSIGNED);
        int spare = Short.SIZE - count;
        if (spare <= 0) return parts.apply(pick(Op.SHR, Op.USHR), onBoth(high, high), -spare);
        // If a factor has room to be shifted up, the high half of the product is the result.
        Interval raised =
                Interval.apply(Op.SHL, Kind.I32, values.widths.ranges.of(idiom.y()), new Interval(spare, spare));
        if (raised.isWithin(ValueRanges.ofLane(Short.SIZE, idiom.isSigned()))) {
            return parts.apply(
                    high,
                    values.lanes(idiom.x(), Short.SIZE),
                    parts.apply(Op.SHL, values.lanes(idiom.y(), Short.SIZE), spare));
        }
        return parts.apply(
                Op.OR,
                parts.apply(Op.SHL, onBoth(high, high), spare),
                parts.apply(Op.USHR, onBoth(Op.MUL, Op.MUL), count));
    }
}
