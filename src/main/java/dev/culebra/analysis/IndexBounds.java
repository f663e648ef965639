package dev.culebra.analysis;

import dev.culebra.ir.Access;
import dev.culebra.ir.Block;
import dev.culebra.ir.Evaluator;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Loop;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import org.jspecify.annotations.Nullable;

/** Bounds the integers in the iterations of a {@code Range}, with the numbers of one call. */
final class IndexBounds {
    private static final int MAX_DEPTH = 24;
    /** Larger numbers count as unknown, so that sums and products here cannot overflow. */
    private static final long MAX_MAGNITUDE = 1L << 48;

    /** In iteration k, counted from 0, the value is between {@code low + slope * k} and {@code high + slope * k}. */
    record LinearBounds(long slope, long low, long high) {
        boolean isFixed() {
            return slope == 0 && low == high;
        }

        LinearBounds plus(LinearBounds other) {
            return new LinearBounds(slope + other.slope, low + other.low, high + other.high);
        }

        @Nullable
        LinearBounds times(long factor) {
            double largest = Math.abs((double) factor) * Math.max(Math.abs(slope), Math.max(-low, high));
            if (largest > MAX_MAGNITUDE) return null;
            return new LinearBounds(
                    slope * factor, Math.min(low * factor, high * factor), Math.max(low * factor, high * factor));
        }
    }

    final long iterations;
    private final Loop range;
    private final BoundValues call;
    private final int from;
    private int budget;

    IndexBounds(Loop range, BoundValues call, int from, int to) {
        this.range = range;
        this.call = call;
        this.from = from;
        iterations = (long) to - from;
    }

    /** Tells whether no iteration's store reaches another iteration's access, both being in the same memory. */
    boolean keepApart(Value access, Value store) {
        LinearBounds x = bytes(access);
        LinearBounds y = bytes(store);
        if (x == null || y == null) return false;
        if (highest(x) < lowest(y) || highest(y) < lowest(x)) return true;
        return x.slope == y.slope && Math.max(x.high, y.high) - Math.min(x.low, y.low) < Math.abs(x.slope);
    }

    private @Nullable LinearBounds bytes(Value access) {
        Access form = access.access();
        LinearBounds index = of(access.index(), access.block);
        LinearBounds offset = index == null ? null : index.times(form.scale());
        return offset == null
                ? null
                : offset.plus(
                        new LinearBounds(0, form.displacement(), form.displacement() + form.element().bytes - 1L));
    }

    private double lowest(LinearBounds span) {
        return span.low + (double) Math.min(span.slope, 0) * (iterations - 1);
    }

    private double highest(LinearBounds span) {
        return span.high + (double) Math.max(span.slope, 0) * (iterations - 1);
    }

    /** Bounds a value as a block sees it; null if it is unknown or may wrap. */
    @Nullable
    LinearBounds of(Value value, Block user) {
        budget = MAX_DEPTH * MAX_DEPTH;
        return of(value, user, MAX_DEPTH);
    }

    private @Nullable LinearBounds of(Value value, Block user, int depth) {
        if (depth == 0 || --budget < 0 || !value.type.isInteger()) return null;
        LinearBounds span = value.op == Op.PARAM ? counter(value, user, depth - 1) : compute(value, user, depth - 1);
        long limit = value.type == Type.I32 ? Integer.MAX_VALUE : MAX_MAGNITUDE;
        return span != null && lowest(span) >= -limit - 1 && highest(span) <= limit ? span : null;
    }

    private @Nullable LinearBounds compute(Value value, Block user, int depth) {
        if (value.op == Op.CONST) return fixed(value.imm);
        if (value.op == Op.INPUT) return fixed(value.type.kind.normalize(call.word(Frame.input((int) value.imm))));
        if (value.op != Op.LENGTH && value.op != Op.SIZE && (!value.op.isLanewise() || value.args.length > 2))
            return null;
        Value last = value.args[value.args.length - 1];
        if (value.op == Op.LENGTH)
            return last.isConstant() ? fixed(Kind.I32.normalize(call.word(Frame.length((int) last.imm)))) : null;
        if (value.op == Op.SIZE) return last.isConstant() ? fixed(call.word(Frame.size((int) last.imm))) : null;
        LinearBounds x = of(value.args[0], user, depth);
        LinearBounds y = value.args.length == 1 ? x : of(last, user, depth);
        if (x == null || y == null) return null;
        if (x.isFixed() && y.isFixed() && (y.low != 0 || (value.op != Op.DIV && value.op != Op.REM))) {
            return fixed(Evaluator.evaluate(value.op, value.type.kind, last.type.kind, x.low, y.low, 0));
        }
        return switch (value.op) {
            case ADD -> x.plus(y);
            case SUB -> x.plus(new LinearBounds(-y.slope, -y.high, -y.low));
            case NEG -> x.times(-1);
            case MUL -> y.isFixed() ? x.times(y.low) : x.isFixed() ? y.times(x.low) : null;
            case SHL -> y.isFixed() && y.low >= 0 && y.low < Integer.SIZE ? x.times(1L << y.low) : null;
            case CONVERT -> x;
            case ZERO_EXTEND -> lowest(x) >= 0 ? x : null;
            default -> null;
        };
    }

    private static LinearBounds fixed(long number) {
        return new LinearBounds(0, number, number);
    }

    /** Bounds the index of the range, or the counter of an inner loop that counts up to a limit. */
    private @Nullable LinearBounds counter(Value param, Block user, int depth) {
        Block header = param.block;
        Loop loop = header.loop();
        if (loop == null || loop.header != header || header.terminator().op != Op.BRANCH) return null;
        Value test = header.terminator().args[0];
        InductionVariable induction = InductionVariable.of(param);
        boolean countsUp = (test.op == Op.LT || test.op == Op.LE)
                && test.args[0] == param
                && loop.contains(header.successors()[0]);
        if (!countsUp || induction == null || !induction.hasConstantStep() || induction.stride() <= 0) return null;
        if (!loop.contains(user) || user == header) return null;
        if (loop == range) return new LinearBounds(1, from, from);
        LinearBounds first = of(param.argumentFrom(loop.preheader()), user, depth);
        LinearBounds limit = of(test.args[1], user, depth);
        if (first == null || limit == null || first.slope != limit.slope || !range.contains(header)) return null;
        if (highest(limit) + induction.stride() > Integer.MAX_VALUE) return null;
        return new LinearBounds(first.slope, first.low, Math.max(first.low, limit.high - (test.op == Op.LT ? 1 : 0)));
    }
}
