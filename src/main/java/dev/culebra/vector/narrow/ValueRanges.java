package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What each integer of a {@link Dataflow} can be. A range holds in every lane, whichever way its iteration goes. */
final class ValueRanges {
    private static final int MAX_CONDITION_DEPTH = 5;
    private static final int MAX_OPERAND_DEPTH = 2;

    private final Dataflow flow;
    private final Map<Value, Interval> known;

    /** {@code assumed} has ranges for some leaves, which a test before the loop must confirm. */
    ValueRanges(Dataflow flow, Map<Value, Interval> assumed) {
        this.flow = flow;
        known = new HashMap<>(assumed);
    }

    /** Gives the numbers that a lane holds, read as signed or as unsigned. */
    static Interval ofLane(int bits, boolean isSigned) {
        return isSigned ? new Interval(-1L << (bits - 1), ~(-1L << (bits - 1))) : new Interval(0, ~(-1L << bits));
    }

    /** Gives the narrowest lane that holds a range, read as signed. */
    static int signedWidth(Interval range) {
        int bits = Byte.SIZE;
        while (bits < Long.SIZE && !range.isWithin(ofLane(bits, true))) bits *= 2;
        return bits;
    }

    /** Gives the narrowest lane that holds a range. Lanes of 32 bits and more are always read as signed. */
    static int width(Interval range) {
        int signed = signedWidth(range);
        boolean fitsUnsigned =
                signed > Byte.SIZE && signed <= Integer.SIZE && range.isWithin(ofLane(signed / 2, false));
        return fitsUnsigned ? signed / 2 : signed;
    }

    int width(Value value) {
        return value.type.isInteger() ? width(of(value)) : value.type.kind.bits;
    }

    boolean fits(Value value, int bits, boolean isSigned) {
        return of(value).isWithin(ofLane(bits, isSigned));
    }

    /** Tells whether the operands of a sum, a difference or a product are such that it cannot wrap. */
    boolean cannotWrap(Value value) {
        Interval range =
                Interval.apply(value.op, value.type.kind, of(value.args[0]), of(value.args[value.args.length - 1]));
        return !Interval.all(value.type.kind).isWithin(range);
    }

    Interval of(Value value) {
        Interval range = known.get(value);
        if (range == null) {
            range = value.type.isInteger() ? compute(value) : Interval.all(Kind.I64);
            known.put(value, range);
        }
        return range;
    }

    /** Notes a range that is known for an equal expression. */
    void learn(Value value, Interval range) {
        known.put(value, of(value).meet(range.low(), range.high()));
    }

    private Interval compute(Value value) {
        Value[] args = value.args;
        return switch (value.op) {
            case CONST -> new Interval(value.imm, value.imm);
            case INPUT -> {
                Value source = flow.originOf(value).value();
                Value delayed = flow.delayed.get(value);
                yield delayed == null
                        ? ofSource(source)
                        : ofSource(source.initial()).union(of(delayed));
            }
            case LOAD -> ofEntries(flow.constantTable(value), value.access().element());
            case SELECT -> given(args[1], args[0], true).union(given(args[2], args[0], false));
            default -> {
                if (!args[0].type.isInteger()) yield Interval.all(value.type.kind);
                Interval range = apply(value, of(args[0]), of(args[args.length - 1]));
                if (value.op == Op.ADD) range = asBlend(asBlend(range, args[0], args[1]), args[1], args[0]);
                yield range;
            }
        };
    }

    private static Interval ofSource(Value source) {
        if (source.op == Op.LENGTH) return new Interval(0, Integer.MAX_VALUE);
        if (source.op == Op.SIGN_EXTEND_8 || source.op == Op.SIGN_EXTEND_16)
            return ofLane(source.op == Op.SIGN_EXTEND_8 ? 8 : 16, true);
        if (source.isConstant()) return new Interval(source.imm, source.imm);
        return source.op == Op.LOAD ? Interval.of(source.access().element()) : Interval.all(source.type.kind);
    }

    private static Interval ofEntries(@Nullable Table table, Element element) {
        if (table == null) return Interval.of(element);
        // A shuffle gives 0 for an index beyond the table.
        long low = 0;
        long high = 0;
        for (int k = 0; k < table.length(); k++) {
            low = Math.min(low, element.cut(table.get(k)));
            high = Math.max(high, element.cut(table.get(k)));
        }
        return new Interval(low, high);
    }

    /** Tells whether a look-up is in a constant table, and stays inside it in every lane. */
    boolean staysInTable(Value lookUp) {
        Table table = flow.constantTable(lookUp);
        return table != null
                && lookUp.index().type == Type.I32
                && of(lookUp.index()).isWithin(new Interval(0, table.length() - 1));
    }

    private static Interval apply(Value value, Interval x, Interval y) {
        Interval range = Interval.apply(value.op, value.type.kind, x, y);
        if (value.op != Op.AND && value.op != Op.OR && value.op != Op.XOR) return range;
        // Where both operands repeat their signs, so does the result.
        Interval lane = ofLane(signedWidth(x.union(y)), true);
        return range.meet(lane.low(), lane.high());
    }

    /** Bounds {@code x * w + y * (total - w)}, which lies between {@code x * total} and {@code y * total}. */
    private Interval asBlend(Interval range, Value first, Value second) {
        if (first.op != Op.MUL || second.op != Op.MUL || first.type != Type.I32) return range;
        for (int k = 0; k < 4; k++) {
            Value weight = first.args[k % 2];
            Value rest = second.args[k / 2];
            if (rest.op != Op.SUB || rest.args[1] != weight || !rest.args[0].isConstant()) continue;
            if (!of(weight).isWithin(new Interval(0, rest.args[0].imm))) continue;
            Interval either = of(first.args[1 - k % 2]).union(of(second.args[1 - k / 2]));
            Interval blend = Interval.apply(Op.MUL, Kind.I32, either, of(rest.args[0]));
            return range.meet(blend.low(), blend.high());
        }
        return range;
    }

    /** Gives what a value can be where a condition has some truth. */
    Interval given(Value value, Value condition, boolean truth) {
        return given(value, condition, truth, MAX_OPERAND_DEPTH);
    }

    private Interval given(Value value, Value condition, boolean truth, int depth) {
        Interval range = of(value);
        if (depth > 0 && value.op.isLanewise() && value.args[0].type.isInteger()) {
            Interval x = given(value.args[0], condition, truth, depth - 1);
            Interval closer = apply(value, x, given(value.args[value.args.length - 1], condition, truth, depth - 1));
            range = range.meet(closer.low(), closer.high());
        }
        return value.isConstant() ? range : bound(range, value, condition, truth, MAX_CONDITION_DEPTH);
    }

    private Interval bound(Interval range, Value value, Value condition, boolean truth, int depth) {
        Op op = condition.op;
        if (op == Op.NOT) return bound(range, value, condition.args[0], !truth, depth);
        if (op == (truth ? Op.AND : Op.OR) && depth > 0) {
            return bound(
                    bound(range, value, condition.args[0], truth, depth - 1),
                    value,
                    condition.args[1],
                    truth,
                    depth - 1);
        }
        if (!op.isComparison() || condition.args[0].type != Type.I32) return range;
        Value left = condition.args[0];
        Value right = condition.args[1];
        if (op == Op.BELOW)
            return truth && value == left && of(right).low() >= 0
                    ? range.meet(0, of(right).high() - 1)
                    : range;
        if (op == Op.EQ || op == Op.NE) return range;
        Value lesser = truth ? left : right;
        Value greater = truth ? right : left;
        int gap = (op == Op.LT) == truth ? 1 : 0;
        if (value == lesser) return range.meet(Long.MIN_VALUE, of(greater).high() - gap);
        if (value == greater) return range.meet(of(lesser).low() + gap, Long.MAX_VALUE);
        if (value.op != Op.SUB || !cannotWrap(value)) return range;
        if (value.args[0] == greater && value.args[1] == lesser) return range.meet(gap, Long.MAX_VALUE);
        return value.args[0] == lesser && value.args[1] == greater ? range.meet(Long.MIN_VALUE, -gap) : range;
    }
}
