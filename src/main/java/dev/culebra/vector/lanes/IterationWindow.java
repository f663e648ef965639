package dev.culebra.vector.lanes;

import dev.culebra.ir.Builder;
import dev.culebra.ir.Kind;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.ShapeAnalysis;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A run of iteration numbers, from {@code start} up to {@code end}, narrowed by code that runs before the loop. */
public final class IterationWindow {
    /** Longs beyond this are out of reach, so that no sum or difference here overflows. */
    private static final long FAR = 1L << 60;

    private final Builder b;
    private final Set<Value> starts = new LinkedHashSet<>();
    private final Set<Value> ends = new LinkedHashSet<>();
    private final List<Value> requirements = new ArrayList<>();
    private Value start;
    private @Nullable Value end;
    private Value isOpen;

    public IterationWindow(Builder b) {
        this.b = b;
        start = b.i64(0);
        isOpen = b.bool(true);
    }

    /** Gives the first iteration, as an I64 that is never negative. */
    public Value start() {
        return start;
    }

    /** Emits the end, as an I64 that is no more than {@code limit}; it is 0 or less if the window is empty. */
    public Value end(Value limit) {
        return b.op(Op.SELECT, isOpen, end == null ? limit : b.op(Op.MIN, end, limit), b.i64(0));
    }

    /**
     * Emits the number of iterations, which is 0 unless the window starts with iteration 0. Something must have bounded
     * it.
     */
    public Value length() {
        return b.op(Op.SELECT, b.op(Op.AND, isOpen, b.op(Op.EQ, start, 0)), Objects.requireNonNull(end), b.i64(0));
    }

    /** Emits conditions that all hold if it has the first {@code count} iterations. As branches, they cost less than its length. */
    public List<Value> conditionsFor(Value count) {
        List<Value> conditions = new ArrayList<>(requirements);
        for (Value each : starts)
            conditions.add(each.op == Op.NEG ? b.op(Op.LE, b.i64(0), each.args[0]) : b.op(Op.LE, each, 0));
        for (Value each : ends) conditions.add(b.op(Op.LE, count, each));
        return conditions;
    }

    /** Tells whether nothing has narrowed it. */
    public boolean isUnbounded() {
        return start.isConstant(0) && end == null && isOpen.isConstant(1);
    }

    /** Empties the window unless the condition holds. */
    public void require(Value condition) {
        requirements.add(condition);
        isOpen = b.op(Op.AND, isOpen, condition);
    }

    public void startAt(Value iteration) {
        if (starts.add(iteration)) start = b.op(Op.MAX, start, iteration);
    }

    public void endAt(Value iteration) {
        if (ends.add(iteration)) end = end == null ? iteration : b.op(Op.MIN, end, iteration);
    }

    /**
     * Keeps the iterations in which an integer that starts as {@code first} and moves by {@code stride} lies in a range
     * and has not wrapped. It runs from {@code low} up to but without {@code high}, which come from {@link #wide}; null is the type's own.
     */
    public void keep(Value first, long stride, @Nullable Value low, @Nullable Value high) {
        boolean isLong = first.type == Type.I64;
        Value from = wide(first);
        if (isLong) require(b.op(Op.EQ, from, first));
        long extreme = isLong ? FAR : 1L << 31;
        Value behind = stride >= 0 ? low : high;
        Value ahead = stride >= 0 ? high : low;
        if (stride == 0) {
            if (low != null) require(b.op(Op.LE, low, from));
            if (high != null) require(b.op(Op.LT, from, high));
            return;
        }
        if (behind != null) startAt(steps(from, behind, stride));
        endAt(steps(from, ahead != null ? ahead : b.i64(stride > 0 ? extreme : -extreme), stride));
    }

    /** Emits a number that a moving integer must avoid; or, if it has passed that already, one just beyond its type. */
    Value unlessPassed(Value first, long stride, Value avoided) {
        Value from = wide(first);
        long extreme = first.type == Type.I64 ? FAR : 1L << 31;
        Value isPassed = stride > 0 ? b.op(Op.LT, avoided, from) : b.op(Op.LT, from, avoided);
        return b.op(Op.SELECT, isPassed, b.i64(stride > 0 ? extreme : -extreme - 1), avoided);
    }

    /** Emits how many strides take a number up to a boundary, or down below it. */
    private Value steps(Value from, Value boundary, long stride) {
        Value distance = stride > 0
                ? b.op(Op.ADD, b.op(Op.SUB, boundary, from), stride - 1)
                : b.op(Op.ADD, b.op(Op.SUB, from, boundary), -stride);
        long size = Math.abs(stride);
        if (Long.bitCount(size) == 1) return b.op(Op.SHR, distance, Long.numberOfTrailingZeros(size));
        return b.op(Op.DIV, b.op(Op.MAX, distance, 0), size);
    }

    /** Emits an integer as an I64 that is clamped, so that sums of such cannot overflow. */
    Value wide(Value number) {
        if (number.type == Type.I32) return b.convert(Op.CONVERT, Kind.I64, number);
        if (ShapeAnalysis.widens(number)) return number;
        if (number.op == Op.SIZE) return b.op(Op.MIN, number, FAR);
        return b.op(Op.MAX, b.op(Op.MIN, number, FAR), -FAR);
    }
}
