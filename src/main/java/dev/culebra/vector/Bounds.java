package dev.culebra.vector;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Usage;
import dev.culebra.ir.Value;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Moves tests out of the loop. The loop's own test, a bounds check and a null check are all one thing here: a closed
 * condition, which holds over a {@link Window} of iterations that can be computed beforehand.
 *
 * <p>Tests that every iteration meets give the window in which vector code runs at all; the scalar loop does the rest,
 * and so leaves or throws just where Java would. Tests under a branch, such as the bounds check in {@code if (i > 0) x =
 * a[i - 1]}, give the narrower window of the <em>fast</em> loop, where even a load of the heap that no lane wants
 * is safe.
 */
final class Bounds {
    private static final long MAX_STRIDE = 1 << 24;

    /** The tests that can end the loop, and that the masked loop must still make. */
    final List<Value> remaining = new ArrayList<>();

    private final Body body;
    private final Shapes shapes;
    private final List<Value> certain = new ArrayList<>();
    private final List<Value> hopedFor = new ArrayList<>();
    /** For each test or load in the two lists, whether it is in the first. */
    private final ValueMap<Boolean> isCertain;

    private @Nullable Value counter;

    Bounds(Body body, Shapes shapes, Usage usage) throws Obstacle {
        this.body = body;
        this.shapes = shapes;
        isCertain = new ValueMap<>(body);
        for (Value value : body.values) {
            if (!usage.isLive(value)) continue;
            if (value.op != Op.SWITCH && body.mayLeave(value)) {
                if (isClosed(value.args[0], body.staysWhen(value))) add(value, body.loop.alwaysRuns(value.block));

            } else if (value.op == Op.LOAD && !body.loop.alwaysRuns(value.block)) {
                boolean isSlot = value.memory().type == Type.I32
                        && shapes.of(value.memory()).isInvariant();
                boolean isReadable = isSlot && !value.access().region().mayFault();
                if (isReadable && isTractable(value.index()) && !value.block.isCold()) add(value, false);
            } else if (Shapes.widens(value) && shapes.of(value).stride() != 0) {
                add(value, true);
            }
            if (body.mayLeave(value) && !isSettled(value, false)) remaining.add(value);
        }
        if (counter == null) throw new Obstacle("its number of iterations is not known when it starts");
    }

    private void add(Value value, boolean always) {
        (always ? certain : hopedFor).add(value);
        isCertain.put(value, always);
        if (counter == null && always && value.type == Type.VOID && counts(value.args[0])) counter = value;
    }

    /** Whether the condition sets an end to the window. */
    private boolean counts(Value condition) {
        if (!moves(condition)) return false;
        if (condition.op.isComparison())
            return shapes.of(condition.args[0]).stride()
                    != shapes.of(condition.args[1]).stride();
        for (Value part : condition.args) if (counts(part)) return true;
        return false;
    }

    /** Whether a test is known to pass, or a load to be in bounds. */
    boolean isSettled(Value value, boolean inFastLoop) {
        Boolean always = isCertain.find(value);
        return always != null && (always || inFastLoop);
    }

    boolean isTractable(Value number) {
        Shape shape = shapes.of(number);
        return number.type.isInteger()
                && shape.isClosed()
                && shape.stride() >= -MAX_STRIDE
                && shape.stride() <= MAX_STRIDE;
    }

    private boolean isClosed(Value condition, boolean truth) {
        if (shapes.of(condition).isInvariant()) return true;
        if (condition.op == Op.NOT) return isClosed(condition.args[0], !truth);
        if (condition.op == (truth ? Op.AND : Op.OR)) {
            return isClosed(condition.args[0], truth) && isClosed(condition.args[1], truth);
        }
        if (!condition.op.isComparison() || !isTractable(condition.args[0]) || !isTractable(condition.args[1])) {
            return false;
        }
        boolean leftMoves = shapes.of(condition.args[0]).stride() != 0;
        if (leftMoves && shapes.of(condition.args[1]).stride() != 0)
            return condition.op == Op.LT || condition.op == Op.LE;
        return switch (condition.op) {
            case BELOW -> truth == leftMoves;
            case EQ -> !truth;
            case NE -> truth;
            default -> true;
        };
    }

    private boolean moves(Value condition) {
        return !shapes.of(condition).isInvariant();
    }

    /** An upper bound on the iterations that is quick to compute: that of the first test with one. */
    Value mostIterations(ClosedForms first, Builder b) {
        Window window = new Window(b);

        narrow(window, Objects.requireNonNull(counter), first, b);
        return window.length();
    }

    /** Narrows the window of all vector code, and that of the fast loop. */
    void narrow(Window all, Window fast, ClosedForms first, Builder b) {
        for (Value value : certain) narrow(all, value, first, b);
        for (Value value : hopedFor) narrow(fast, value, first, b);
    }

    private void narrow(Window window, Value value, ClosedForms first, Builder b) {
        if (value.type == Type.VOID) {
            keepWhere(window, value.args[0], body.staysWhen(value), first, b);
        } else if (value.op == Op.LOAD) {
            keepInBounds(window, value, first, b);
        } else {
            Value narrow = first.get(value.args[0]);
            Value low = null;
            Value high = null;
            if (value.op == Op.ZERO_EXTEND) {
                // An unsigned int wraps between -1 and 0.
                Value isNegative = b.op(Op.LT, narrow, 0);
                low = b.op(Op.SELECT, isNegative, b.i64(Integer.MIN_VALUE), b.i64(0));
                high = b.op(Op.SELECT, isNegative, b.i64(0), b.i64(1L << 31));
            }
            window.keep(narrow, shapes.of(value).stride(), low, high);
        }
    }

    private void keepInBounds(Window window, Value load, ClosedForms first, Builder b) {
        Access access = load.access();
        Value slot = first.get(load.memory());
        int shift = Integer.numberOfTrailingZeros(access.scale());
        Value end;
        if (!access.region().isUntyped() && access.displacement() == 0 && access.scale() == access.element().bytes) {
            end = window.wide(b.emit(Op.LENGTH, Type.I32, slot));
        } else {
            long beyond = (long) access.displacement() + access.element().bytes;
            end = b.op(Op.SHR, b.op(Op.SUB, b.emit(Op.SIZE, Type.I64, slot), beyond - access.scale()), shift);
        }
        Value lowest = b.i64(Math.max(0, -(access.displacement() >> shift)));
        window.keep(first.get(load.index()), shapes.of(load.index()).stride(), lowest, end);
    }

    private void keepWhere(Window window, Value condition, boolean truth, ClosedForms first, Builder b) {
        if (!moves(condition)) {
            window.require(truth ? first.get(condition) : b.op(Op.NOT, first.get(condition)));
        } else if (condition.op.isComparison()) {
            keepWhereCompared(window, condition, truth, first, b);
        } else {
            for (Value part : condition.args) keepWhere(window, part, truth != (condition.op == Op.NOT), first, b);
        }
    }

    private void keepWhereCompared(Window window, Value comparison, boolean truth, ClosedForms first, Builder b) {
        boolean leftMoves = shapes.of(comparison.args[0]).stride() != 0;
        Value subject = comparison.args[leftMoves ? 0 : 1];
        Value other = comparison.args[leftMoves ? 1 : 0];
        long stride = shapes.of(subject).stride();
        Value start = first.get(subject);
        Value limit = window.wide(first.get(other));
        long otherStride = shapes.of(other).stride();
        if (otherStride != 0) {
            // As in `i < j` with both moving: neither may wrap, and then their difference is what counts.
            window.keep(start, stride, null, null);
            window.keep(first.get(other), otherStride, null, null);
            start = b.op(Op.SUB, window.wide(start), limit);
            stride -= otherStride;
            limit = b.i64(0);
        }
        boolean isEquality = comparison.op == Op.EQ || comparison.op == Op.NE;
        boolean isUpperLimit = isEquality ? stride > 0 : leftMoves == truth;
        long gap = isEquality || (comparison.op == Op.LE) != truth ? 1 : 0;
        if (isUpperLimit) {
            window.keep(start, stride, comparison.op == Op.BELOW ? b.i64(0) : null, b.op(Op.ADD, limit, 1 - gap));
        } else {
            window.keep(start, stride, b.op(Op.ADD, limit, gap), null);
        }
    }
}
