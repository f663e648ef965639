package dev.culebra.vector.lanes;

import dev.culebra.ir.Access;
import dev.culebra.ir.Builder;
import dev.culebra.ir.Op;
import dev.culebra.ir.Type;
import dev.culebra.ir.Value;
import dev.culebra.vector.analysis.HoistedTests;
import dev.culebra.vector.analysis.LoopBody;
import dev.culebra.vector.analysis.ShapeAnalysis;

/** Emits the code before a loop that finds the {@link IterationWindow} in which its {@link HoistedTests} pass. */
public final class WindowEmitter {
    private final LoopBody body;
    private final ShapeAnalysis shapes;
    private final HoistedTests tests;
    private final ClosedForms first;
    private final Builder b;

    /** {@code first} has the closed values as they are in the loop's first iteration. */
    public WindowEmitter(LoopBody body, ShapeAnalysis shapes, HoistedTests tests, ClosedForms first, Builder b) {
        this.body = body;
        this.shapes = shapes;
        this.tests = tests;
        this.first = first;
        this.b = b;
    }

    /** Emits an upper bound on the iterations that is quick to compute: that of the first test with one. */
    public Value mostIterations() {
        IterationWindow window = new IterationWindow(b);

        narrow(window, tests.counter());
        return window.length();
    }

    /** Narrows the window of all vector code, and that of the fast loop. */
    public void narrow(IterationWindow all, IterationWindow fast) {
        for (Value value : tests.certain) narrow(all, value);
        for (Value value : tests.hopedFor) narrow(fast, value);
    }

    private void narrow(IterationWindow window, Value value) {
        if (value.type == Type.VOID) {
            keepWhere(window, value.args[0], body.staysWhen(value));
        } else if (value.op == Op.LOAD) {
            keepInBounds(window, value);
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

    /** Narrows a window to where a load from a slot, with a closed index, is in bounds. */
    public void keepInBounds(IterationWindow window, Value load) {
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

    private void keepWhere(IterationWindow window, Value condition, boolean truth) {
        if (shapes.of(condition).isInvariant()) {
            window.require(truth ? first.get(condition) : b.op(Op.NOT, first.get(condition)));
        } else if (condition.op.isComparison()) {
            keepWhereCompared(window, condition, truth);
        } else {
            for (Value part : condition.args) keepWhere(window, part, truth != (condition.op == Op.NOT));
        }
    }

    private void keepWhereCompared(IterationWindow window, Value comparison, boolean truth) {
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
        if (isEquality) limit = window.unlessPassed(start, stride, limit);
        long gap = isEquality || (comparison.op == Op.LE) != truth ? 1 : 0;
        if (isUpperLimit) {
            window.keep(start, stride, comparison.op == Op.BELOW ? b.i64(0) : null, b.op(Op.ADD, limit, 1 - gap));
        } else {
            window.keep(start, stride, b.op(Op.ADD, limit, gap), null);
        }
    }
}
