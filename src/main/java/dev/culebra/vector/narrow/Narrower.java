package dev.culebra.vector.narrow;

import dev.culebra.analysis.Interval;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Element;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Table;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Rewrites the expressions of a {@link Dataflow} into equal ones that need fewer bits, given their {@link ValueRanges}.
 * It also gives one form to the many ways in which programs clamp a number or take a distance.
 */
final class Narrower {
    private static final int MAX_FIELD_DEPTH = 4;

    private final Dataflow flow;
    private final Builder b;
    private final ValueRanges ranges;
    private final Map<Value, Value> rewritten = new HashMap<>();

    Narrower(Dataflow flow, ValueRanges ranges) {
        this.flow = flow;
        this.b = flow.b;
        this.ranges = ranges;
    }

    /** Rewrites an expression. In the result, the {@code imm} of a look-up says how many entries it can reach. */
    Value rewrite(Value value) {
        if (value.op.isSource()) return value;
        Value result = rewritten.get(value);
        if (result == null) {
            result = value.op == Op.LOAD ? lookUp(value) : value.op == Op.SELECT ? select(value) : compute(value);
            rewritten.put(value, result);
        }
        return result;
    }

    private Value lookUp(Value load) {
        Value facts = load.mask();
        long highest = (facts == null ? ranges.of(load.index()) : ranges.given(load.index(), facts, true)).high();
        Table table = flow.constantTable(load);
        if (table != null) highest = Math.min(highest, table.length() - 1);
        long entries = Math.clamp(highest, 0, ByteTables.MAX_ENTRIES) + 1L;
        boolean isLarge = entries > ByteTables.MAX_ENTRIES;
        Value lookUp = b.emit(Op.LOAD, load.type, entries, load.access(), load.memory(), rewrite(load.index()));
        return isLarge && ranges.staysInTable(lookUp) ? AsciiShortcut.around(lookUp, flow, this) : lookUp;
    }

    private Value compute(Value old) {
        Value[] args = new Value[old.args.length];
        for (int k = 0; k < args.length; k++) args[k] = rewrite(old.args[k]);
        Value value = b.emit(old.op, old.type, args);
        if (value.type.isBool() && (value.op == Op.AND || value.op == Op.OR)) return between(value);
        if (value.op != old.op || flow.isUniform(value) || !args[0].type.isInteger()) return value;
        Value x = value.args[0];
        Value y = value.args[value.args.length - 1];
        if (value.op.isComparison()) return compare(value.op, x, y);
        Interval range = ranges.of(value);
        if (range.low() == range.high()) return b.constant(value.type, range.low());
        if (value.type != Type.I32) return value;
        return switch (value.op) {
            case ADD -> add(value, x, y);
            case SHL -> y.isConstant() || !flow.isUniform(y) ? value : b.op(Op.MUL, x, b.op(Op.SHL, b.i32(1), y));
            case SHR, USHR -> y.isConstant() ? shiftRight(value, x, (int) y.imm) : shiftByte(value, x, y);
            case MUL_HIGH, MUL_HIGH_UNSIGNED -> divide(value, value, 0);
            case SIGN_EXTEND_8, SIGN_EXTEND_16 ->
                ranges.fits(x, value.op == Op.SIGN_EXTEND_8 ? 8 : 16, true) ? x : value;
            default -> value;
        };
    }

    // Choices

    private Value select(Value select) {
        Value condition = select.args[0];
        if (select.type == Type.I32 && condition.op.isComparison() && condition.args[0].type == Type.I32) {
            for (Value subject : condition.args) {
                if (!isClamp(select, subject)) continue;
                Interval all = ranges.of(subject);
                Interval kept = ranges.of(select);
                Value clamped = rewrite(subject);
                if (all.high() > kept.high()) clamped = b.op(Op.MIN, clamped, kept.high());
                return all.low() < kept.low() ? b.op(Op.MAX, clamped, kept.low()) : clamped;
            }
            for (int arm = 1; arm <= 2; arm++) {
                Value kept = select.args[arm];
                Value other = select.args[3 - arm];
                boolean testsSign = ranges.given(kept, condition, arm == 1).low() >= 0
                        && ranges.given(kept, condition, arm != 1).high() <= 0;
                if (testsSign && other.isConstant(0)) return b.op(Op.MAX, rewrite(kept), 0);
                if (testsSign && other == b.op(Op.NEG, kept)) return b.op(Op.ABS, rewrite(kept));
            }
        }
        Value plain = b.op(Op.SELECT, rewrite(condition), rewrite(select.args[1]), rewrite(select.args[2]));
        // A rewritten condition may no longer show what the old one told of the arms.
        if (select.type.isInteger()) ranges.learn(plain, ranges.of(select));
        return plain;
    }

    /** Tells whether a select is a subject held to a range. Two clamps agree on an interval if they do at its ends. */
    private boolean isClamp(Value select, Value subject) {
        Interval kept = ranges.of(select);
        for (int arm = 1; arm <= 2; arm++) {
            Interval side = ranges.given(subject, select.args[0], arm == 1);
            for (long end : new long[] {side.low(), side.high()}) {
                Long result = clampedAt(rewrite(select.args[arm]), rewrite(subject), end);
                if (result == null || result != Math.clamp(end, kept.low(), kept.high())) return false;
            }
        }
        return !subject.isConstant();
    }

    /** Computes a constant or a clamp of the subject for one number; gives null for any other value. */
    private static @Nullable Long clampedAt(Value value, Value subject, long number) {
        if (value == subject) return number;
        if (value.isConstant()) return value.imm;
        Long inner = Idioms.isLimit(value) ? clampedAt(value.args[0], subject, number) : null;
        if (inner == null) return null;
        return value.op == Op.MIN ? Math.min(inner, value.args[1].imm) : Math.max(inner, value.args[1].imm);
    }

    // Comparisons

    /**
     * Compares with a uniform value in the lanes of the other operand. The uniform one is held to that operand's range,
     * and outside that range the answer is the same for all lanes.
     */
    private Value compare(Op op, Value x, Value y) {
        boolean limitsRight = flow.isUniform(y);
        if (!limitsRight && !flow.isUniform(x)) return b.op(op, x, y);
        Value limit = limitsRight ? y : x;
        Interval range = ranges.of(limitsRight ? x : y);
        if (ValueRanges.width(range.union(ranges.of(limit))) <= ValueRanges.width(range)) return b.op(op, x, y);
        if (op == Op.NE) return b.op(Op.NOT, compare(Op.EQ, x, y));
        if (op == Op.LE) return b.op(Op.NOT, compare(Op.LT, y, x));
        if (op == Op.BELOW) {
            if (ranges.of(y).low() < 0) return b.op(op, x, y);
            Value isNatural = ranges.of(x).low() >= 0 ? b.bool(true) : b.op(Op.LE, b.constant(x.type, 0), x);
            return b.op(Op.AND, isNatural, compare(Op.LT, x, y));
        }
        Value held = b.op(Op.MAX, b.op(Op.MIN, limit, range.high()), range.low());
        Value inLanes = limitsRight ? b.op(op, x, held) : b.op(op, held, y);
        if (op == Op.EQ) return b.op(Op.AND, inLanes, b.op(Op.EQ, held, limit));
        return b.op(Op.OR, inLanes, limitsRight ? b.op(Op.LT, held, limit) : b.op(Op.LT, limit, held));
    }

    /** Makes one comparison of two that test whether a number lies between two constants, or outside them. */
    private Value between(Value tests) {
        boolean truth = tests.op == Op.AND;
        Value subject = orderedWithConstant(tests.args[0]);
        if (subject == null || subject != orderedWithConstant(tests.args[1]) || flow.isUniform(subject)) return tests;
        Interval all = ranges.of(subject);
        Interval first = ranges.given(subject, tests.args[0], truth);
        Interval second = ranges.given(subject, tests.args[1], truth);
        int bits = ValueRanges.width(all);
        boolean cutsBothEnds = (first.low() > all.low() && second.high() < all.high())
                || (second.low() > all.low() && first.high() < all.high());
        long low = Math.max(first.low(), second.low());
        long high = Math.min(first.high(), second.high());
        if (bits > Short.SIZE || !cutsBothEnds || low > high) return tests;
        // The interval is moved to the low end of a signed lane, and what lay below it wraps round to the high end.
        long least = ValueRanges.ofLane(bits, true).low();
        Value moved = b.asLoaded(Element.of(Kind.integers(bits)), b.op(Op.ADD, subject, least - low));
        Value isInside = b.op(Op.LT, moved, least + high - low + 1);
        return truth ? isInside : b.op(Op.NOT, isInside);
    }

    /** Gives the int that a condition orders against a constant, if it is such a condition. */
    private static @Nullable Value orderedWithConstant(Value condition) {
        Value test = condition.op == Op.NOT ? condition.args[0] : condition;
        if ((test.op != Op.LT && test.op != Op.LE) || test.args[0].type != Type.I32) return null;
        return test.args[1].isConstant() ? test.args[0] : test.args[0].isConstant() ? test.args[1] : null;
    }

    // Arithmetic

    private Value add(Value sum, Value x, Value y) {
        // A signed high product of a natural number and a factor with its top bit set comes with this correction.
        boolean isCorrected = x.op == Op.MUL_HIGH
                && x.args[0] == y
                && ranges.of(x.args[1]).high() < 0
                && ranges.of(y).low() >= 0;
        if (isCorrected) return b.op(Op.MUL_HIGH_UNSIGNED, y, x.args[1]);
        return liesBelow(x, y) || liesBelow(y, x) ? b.op(Op.OR, x, y) : sum;
    }

    /** Tells whether all bits of one value are below the lowest that another may have. */
    private boolean liesBelow(Value low, Value high) {
        int zeros = lowZeros(high, MAX_FIELD_DEPTH);
        return zeros > 0 && ranges.fits(low, zeros, false);
    }

    private static int lowZeros(Value value, int depth) {
        if (depth == 0) return 0;
        if (value.op == Op.SHL && value.args[1].isConstant()) return (int) value.args[1].imm;
        return value.op == Op.OR ? Math.min(lowZeros(value.args[0], depth - 1), lowZeros(value.args[1], depth - 1)) : 0;
    }

    private Value shiftRight(Value shift, Value x, int count) {
        if (x.op == Op.REVERSE_BYTES && count == Short.SIZE) {
            Value bytes = x.args[0];
            Value swapped = b.op(Op.OR, b.op(Op.SHL, bytes, 8), b.op(Op.USHR, b.op(Op.AND, bytes, 0xffff), 8));
            return b.asLoaded(shift.op == Op.SHR ? Element.I16 : Element.U16, swapped);
        }
        boolean isPacked = ranges.width(x) > Short.SIZE && ranges.of(x).low() >= 0 && x.op == Op.OR;
        return isPacked ? fieldsFrom(x, count, MAX_FIELD_DEPTH) : divide(shift, x, count);
    }

    /**
     * Narrow lanes shift only by constants, but a byte can be scaled up instead, and then shifted by its whole width.
     */
    private Value shiftByte(Value shift, Value x, Value count) {
        if (!flow.isUniform(count) || ranges.width(x) > Byte.SIZE) return shift;
        boolean isSigned = ranges.of(x).low() < 0;
        if (isSigned && shift.op == Op.USHR) return shift;
        int most = isSigned ? Byte.SIZE - 1 : Byte.SIZE;
        Value factor = b.op(Op.SHR, b.i32(1 << most), b.op(Op.MIN, b.op(Op.AND, count, Integer.SIZE - 1), most));
        return b.op(Op.SHR, b.op(Op.MUL, x, factor), most);
    }

    /** Shifts each field of a natural number that was packed together by itself, so that the whole is never formed. */
    private Value fieldsFrom(Value packed, int count, int depth) {
        Interval range = ranges.of(packed);
        if (range.low() >= 0 && range.high() >> count == 0) return b.i32(0);
        if (packed.op == Op.OR && depth > 0) {
            return b.op(
                    Op.OR, fieldsFrom(packed.args[0], count, depth - 1), fieldsFrom(packed.args[1], count, depth - 1));
        }
        if (packed.op != Op.SHL || !packed.args[1].isConstant() || range.low() < 0) return b.op(Op.USHR, packed, count);
        long left = packed.args[1].imm - count;
        return b.op(left >= 0 ? Op.SHL : Op.USHR, packed.args[0], Math.abs(left));
    }

    /**
     * Finds a reciprocal of 16 bits for a division of an unsigned short that was given a longer one, because its range
     * was not known then. A reciprocal is exact if the dividend times its excess stays below its scale.
     */
    private Value divide(Value quotient, Value product, int count) {
        boolean isHigh = product.op == Op.MUL_HIGH || product.op == Op.MUL_HIGH_UNSIGNED;
        if ((!isHigh && product.op != Op.MUL) || !product.args[1].isConstant()) return quotient;
        Value dividend = product.args[0];
        long factor = product.op == Op.MUL_HIGH_UNSIGNED ? product.args[1].imm & 0xffffffffL : product.args[1].imm;
        int scale = count + (isHigh ? Integer.SIZE : 0);
        boolean isWhole = isHigh || ranges.cannotWrap(product);
        if (factor <= 0xffff || !isWhole || scale > 48 || !ranges.fits(dividend, Short.SIZE, false)) return quotient;
        long most = ranges.of(dividend).high();
        long divisor = Math.ceilDiv(1L << scale, factor);
        if ((factor * divisor - (1L << scale)) * most >= 1L << scale) return quotient;
        for (int shift = Short.SIZE; shift < Integer.SIZE; shift++) {
            long small = Math.ceilDiv(1L << shift, divisor);
            boolean isExact = (small * divisor - (1L << shift)) * most < 1L << shift;
            if (small <= 0xffff && isExact) return b.op(Op.USHR, b.op(Op.MUL, dividend, small), shift);
        }
        return quotient;
    }
}
