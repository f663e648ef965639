package dev.culebra.engine.formula;

import dev.culebra.engine.compile.CompilerThread;
import dev.culebra.engine.compile.Host;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.options.Options;
import dev.culebra.formula.ColumnBatch;
import dev.culebra.formula.ColumnData;
import dev.culebra.formula.ColumnLayout;
import dev.culebra.formula.ColumnType;
import dev.culebra.formula.Ending;
import dev.culebra.formula.FormulaLimits;
import dev.culebra.formula.Lowering;
import dev.culebra.formula.TapeEvaluator;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * The code of one tape for one mix of column types, and the choice between its tiers. Many formulas are run once on a
 * few thousand rows, which takes a fraction of the time to tune them. So a loop starts as stencils, and is tuned once
 * that would have paid. Java does what cannot be compiled.
 */
final class ColumnLoop {
    /**
     * Tuning takes about as long as stencils lose on this many rows, times the tape's weight, and on
     * {@link #ROWS_BEFORE_TUNING} more rows of any weight.
     */
    private static final long WORK_BEFORE_TUNING = 1 << 23;

    private static final long ROWS_BEFORE_TUNING = 1 << 20;

    /** A call costs stencils about this much more work than tuned code, which needs no padding for its last rows. */
    private static final long WORK_PER_CALL = 1 << 10;

    private static final int ENDINGS = Ending.values().length;
    private static final int TUNED_LOOPS = ENDINGS + ColumnType.values().length;

    /** Writes the results of the first rows of some plain columns to a column of doubles. */
    interface Values {
        void compute(ColumnData[] columns, int rows, ColumnData out);
    }

    final ColumnLayout layout;

    private final Options options;
    private final AtomicBoolean isPatching = new AtomicBoolean();
    private final AtomicBoolean isTuning = new AtomicBoolean();

    // The code is made under the lock, and read without it. Each of these objects is safe to publish by a race.
    private @Nullable Routine @Nullable [] tuned;
    private volatile @Nullable FirstTier firstTier;
    private volatile boolean hasNoStencils;
    private @Nullable TapeEvaluator evaluator;

    /** A lost update only delays the tuning. */
    private long workLeft;

    ColumnLoop(ColumnLayout layout, Options options) {
        this.layout = layout;
        this.options = options;
        workLeft = WORK_BEFORE_TUNING + ROWS_BEFORE_TUNING * layout.tape.weight;
    }

    /** Counts a call of so many rows, and returns what is to run it, or null if the tuned loop with that ending is. */
    @Nullable
    Values untunedFor(int rows, Ending ending, ColumnType target) {
        if (workLeft > 0) workLeft -= rows * layout.tape.weight + WORK_PER_CALL;
        Values untuned = workLeft > 0 ? untuned() : null;
        if (untuned != null || !options.compilesInBackground() || find(ending, target) != null) return untuned;
        untuned = untuned();
        if (isTuning.compareAndSet(false, true)) {
            CompilerThread.submit(() -> {
                tuned(ending, target);
                isTuning.set(false);
            });
        }
        return untuned != null ? untuned : standIn();
    }

    /** Returns the loop of stencils, or its stand-in while another thread makes it. Returns null if there can be none. */
    @Nullable
    Values untuned() {
        FirstTier tier = firstTier;
        if (tier == null && !hasNoStencils) {
            if (options.compilesInBackground() && isPatchedElsewhere()) return standIn();
            tier = patch();
        }
        if (tier != null) tier.loop.announce();
        return tier;
    }

    /** Leaves the loop to the compiler's thread, unless every stencil that it needs has been made. */
    private boolean isPatchedElsewhere() {
        if (isPatching.get()) return true;
        if (StencilLibrary.hasAllFor(layout, options.ceiling())) return false;
        if (isPatching.compareAndSet(false, true)) CompilerThread.submit(this::patch);
        return true;
    }

    /** Returns what serves a call that may not wait for the compiler. */
    Values standIn() {
        if (Observation.isOn()) {
            Kernel waiting = Kernel.inJava(layout.tape.source.title(), "It is being compiled in the background.");
            Observation.add(waiting, new KernelReport(waiting, null));
        }
        return evaluator()::evaluate;
    }

    private synchronized @Nullable FirstTier patch() {
        if (firstTier != null || hasNoStencils) return firstTier;
        Host.prepare(options.ceiling());
        InstructionSet isa = Host.bestUnder(options.ceiling());
        boolean fits = layout.fitsOneCall() && layout.tape.weight <= FormulaLimits.COMPILED_WEIGHT;
        PatchedLoop loop = fits && isa.isNative() ? PatchedLoop.make(layout, isa) : null;
        if (loop == null) hasNoStencils = true;
        else firstTier = new FirstTier(loop);
        return firstTier;
    }

    private final class FirstTier implements Values {
        final PatchedLoop loop;

        FirstTier(PatchedLoop loop) {
            this.loop = loop;
        }

        @Override
        public void compute(ColumnData[] columns, int rows, ColumnData out) {
            if (!loop.run(columns, rows, out)) tunedValues().compute(columns, rows, out);
        }
    }

    /** Returns what computes doubles once the first tier is over. */
    Values tunedValues() {
        Routine routine = tuned(Ending.STORE, ColumnType.DOUBLES);
        if (!routine.isRunnable()) return evaluator()::evaluate;
        if (layout.fitsOneCall()) return (columns, rows, out) -> call(routine, columns, rows, 0, out);
        return (columns, rows, out) -> new ColumnBatch(layout.tape).run(routine::call, columns, rows, out);
    }

    /** Calls a tuned loop that reads columns in place, and returns how many elements it wrote. */
    int call(Routine routine, ColumnData[] columns, int rows, int firstRow, ColumnData target) {
        long[] inputs = layout.inputs(columns, rows);
        inputs[ColumnLayout.FIRST_ROW_INPUT] = firstRow;
        MemorySegment[] slots = layout.slots(columns, target.memory);
        return (int) routine.call(inputs, slots);
    }

    /** Returns the tuned loop with an ending, and ends the first tier. A loop over batches can only store doubles. */
    Routine tuned(Ending ending, ColumnType target) {
        Routine routine = find(ending, target);
        return routine != null ? routine : tune(ending, target);
    }

    private @Nullable Routine find(Ending ending, ColumnType target) {
        @Nullable Routine[] known = tuned;
        return known == null ? null : known[indexOf(ending, target)];
    }

    private static int indexOf(Ending ending, ColumnType target) {
        return ending == Ending.STORE ? ENDINGS + target.ordinal() : ending.ordinal();
    }

    private synchronized Routine tune(Ending ending, ColumnType target) {
        if (tuned == null) tuned = new Routine[TUNED_LOOPS];
        Routine routine = tuned[indexOf(ending, target)];
        if (routine != null) return routine;
        routine = Routine.compile(
                layout.tape,
                () -> layout.fitsOneCall()
                        ? Lowering.overColumns(layout, ending, target, Routine.MATH)
                        : Lowering.overBatch(layout.tape, new ColumnBatch(layout.tape), Routine.MATH),
                options);
        tuned[indexOf(ending, target)] = routine;
        workLeft = 0;
        return routine;
    }

    TapeEvaluator evaluator() {
        TapeEvaluator known = evaluator;
        if (known == null) {
            known = new TapeEvaluator(layout.tape);
            evaluator = known;
        }
        return known;
    }
}
