package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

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

    private final Dataflow flow;
    private final ValueRanges ranges;
    private final Map<Value, Interval> guesses = new LinkedHashMap<>();

    private RangeGuesses(Dataflow flow) {
        this.flow = flow;
        ranges = new ValueRanges(flow, Map.of());
    }

    /** Gives a range for each leaf that is worth a guess. The loop's narrowest elements have so many bits. */
    static Map<Value, Interval> of(Dataflow flow, int narrowest) {
        RangeGuesses guesser = new RangeGuesses(flow);
        for (Value user : flow.b.current().body()) {
            if (flow.isUniform(user)) continue;
            for (Value arg : user.args) {
                boolean isWide = arg.type == Type.I32 && flow.isUniform(arg) && guesser.ranges.width(arg) > Short.SIZE;
                Interval range = isWide ? guesser.likelyRange(arg, user, narrowest) : null;
                if (range != null) guesser.guess(arg, range, new HashSet<>());
            }
        }
        return guesser.guesses;
    }

    private @Nullable Interval likelyRange(Value operand, Value user, int narrowest) {
        if (user.op == Op.BELOW && operand == user.args[1]) {
            return ranges.of(user.args[0]).high() >= ByteTables.MAX_ENTRIES ? TABLE_LENGTH : null;
        }
        if (user.op == Op.LOAD || user.op.isComparison()) return null;
        return narrowest == Short.SIZE ? SHORT : user.op == Op.MUL ? WEIGHT : OFFSET;
    }

    /** Guesses the range for the invariants from which a value is computed. */
    private void guess(Value value, Interval range, Set<Value> seen) {
        for (Value arg : value.args) if (seen.add(arg)) guess(arg, range, seen);
        if (value.op != Op.INPUT || value.type != Type.I32 || !flow.isInvariant(value)) return;
        Interval known = guesses.getOrDefault(value, ranges.of(value));
        if (!known.isWithin(range) && ValueRanges.width(known) > Byte.SIZE)
            guesses.put(value, known.meet(range.low(), range.high()));
    }
}
