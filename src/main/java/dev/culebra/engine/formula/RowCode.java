package dev.culebra.engine.formula;

import dev.culebra.engine.compile.Baseline;
import dev.culebra.engine.compile.CompilerThread;
import dev.culebra.engine.options.Options;
import dev.culebra.formula.ColumnData;
import dev.culebra.formula.Lowering;
import dev.culebra.formula.Tape;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Computes single rows of doubles: at first with a loop of stencils, and then with a function of its own. */
final class RowCode {
    /** Stencils lose about as much time in this many calls as it takes to compile the function. */
    private static final int CALLS_BEFORE_TUNING = 2000;

    private static final long[] NO_INPUTS = {};

    private final ColumnLoop loop;
    private final Options options;
    private final AtomicBoolean isRequested = new AtomicBoolean();

    private volatile @Nullable Routine function;

    /** A lost update only delays the tuning. */
    private int calls;

    RowCode(TapeCode code, int variables, Options options) {
        ColumnData[] scalars = new ColumnData[variables];
        Arrays.fill(scalars, ColumnData.ofDouble(0));
        this.loop = code.mixOf(scalars).values;
        this.options = options;
    }

    /** Returns the steps for a row of doubles. */
    Tape tape() {
        return loop.layout.tape;
    }

    double evaluate(double[] values) {
        if (Baseline.isOn()) return loop.evaluator().evaluate(values);
        Routine routine = function;
        if (routine == null) {
            ColumnLoop.Values untuned = calls < CALLS_BEFORE_TUNING ? loop.untuned() : null;
            if (untuned == null && options.compilesInBackground()) untuned = whileCompiling();
            if (calls < CALLS_BEFORE_TUNING) calls++;
            if (untuned != null) return evaluate(untuned, values);
            routine = compile();
        }
        if (!routine.isRunnable()) return loop.evaluator().evaluate(values);
        if (Lowering.rowIsInInputs(tape())) return routine.call(values);
        return Double.longBitsToDouble(routine.call(NO_INPUTS, new MemorySegment[] {MemorySegment.ofArray(values)}));
    }

    private ColumnLoop.Values whileCompiling() {
        ColumnLoop.Values untuned = loop.untuned();
        if (!isRequested.getAndSet(true)) CompilerThread.submit(this::compile);
        return untuned != null ? untuned : loop.standIn();
    }

    private static double evaluate(ColumnLoop.Values untuned, double[] values) {
        ColumnData[] scalars = new ColumnData[values.length];
        for (int k = 0; k < scalars.length; k++) scalars[k] = ColumnData.ofDouble(values[k]);
        double[] result = new double[1];
        untuned.compute(scalars, 1, ColumnData.of(result));
        return result[0];
    }

    private synchronized Routine compile() {
        Routine routine = function;
        if (routine == null) routine = Routine.compile(tape(), () -> Lowering.row(tape(), Routine.MATH), options);
        function = routine;
        return routine;
    }
}
