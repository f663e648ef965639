package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Guesses the ranges of ints that a loop is given, such as a brightness or a volume, from the elements that it combines
 * them with. The guesses are tested before the loop, so a wrong one costs only speed.
 */
final class RangeGuesses {
    private static final Interval WEIGHT = ValueRanges.ofLane(Byte.SIZE, false);
    private static final Interval SHORT = ValueRanges.ofLane(Short.SIZE, true);

    /** A few of these can be added to bytes without overflowing a short. */
    private static final Interval OFFSET = ValueRanges.ofLane(12, true);

    private static final Interval TABLE_LENGTH = new Interval(0, ByteTables.MAX_ENTRIES);

    private RangeGuesses() {}

    static Map<Value, Interval> of(Dataflow flow, int narrowest) {
        Map<Value, Interval> guesses = new LinkedHashMap<>();
        ValueRanges ranges = new ValueRanges(flow, Map.of());
        for (Value user : List.copyOf(flow.b.current().body())) {
            if (flow.isUniform(user)) continue;
            for (Value arg : user.args) {
                if (arg.type != Type.I32 || !flow.isUniform(arg) || ranges.width(arg) <= Short.SIZE) continue;
                if (user.op == Op.BELOW
                        && arg == user.args[1]
                        && ranges.of(user.args[0]).high() >= ByteTables.MAX_ENTRIES) {
                    guess(flow, arg, TABLE_LENGTH, guesses);
                } else if (user.op != Op.LOAD && !user.op.isComparison()) {
                    guess(flow, arg, narrowest == Short.SIZE ? SHORT : user.op == Op.MUL ? WEIGHT : OFFSET, guesses);
                }
            }
        }
        return guesses;
    }

    private static void guess(Dataflow flow, Value value, Interval range, Map<Value, Interval> guesses) {
        for (Value arg : value.args) guess(flow, arg, range, guesses);
        if (value.op != Op.INPUT || value.type != Type.I32 || !flow.isInvariant(value)) return;
        Interval known = new ValueRanges(flow, guesses).of(value);
        if (!known.isWithin(range) && ValueRanges.width(known) > Byte.SIZE)
            guesses.put(value, known.meet(range.low(), range.high()));
    }
}
