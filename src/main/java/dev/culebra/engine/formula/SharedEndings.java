package dev.culebra.engine.formula;

import dev.culebra.engine.compile.Baseline;
import dev.culebra.engine.compile.Compilation;
import dev.culebra.engine.compile.Compiler;
import dev.culebra.engine.compile.CompilerThread;
import dev.culebra.engine.options.Options;
import dev.culebra.formula.ColumnLayout;
import dev.culebra.formula.ColumnType;
import dev.culebra.formula.Ending;
import dev.culebra.formula.Lowering;
import dev.culebra.formula.Tape;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tuned loops that only apply an {@link Ending} to results that have been computed already. All formulas share them, so
 * that stencils, which can only write doubles, filter, convert and sum at nearly the same speed.
 */
final class SharedEndings {
    /** Java is as quick for fewer rows. */
    private static final int MIN_ROWS = 128;

    /** An entry is empty while its loop is being compiled, and for good if that fails. */
    private static final Map<Integer, Optional<Compilation>> LOOPS = new ConcurrentHashMap<>();

    private SharedEndings() {}

    /** Returns the loop for a call of so many rows, or null if Java is to apply the ending. */
    static @Nullable Compilation find(Ending ending, ColumnType target, boolean hasErrors, int rows, Options options) {
        if (rows < MIN_ROWS || !options.ceiling().isNative() || Baseline.isOn()) return null;
        if (hasErrors && ending != Ending.STORE) return null;
        int key = ((options.ceiling().ordinal() << 8 | ending.ordinal()) << 8 | target.ordinal()) << 1
                | (hasErrors ? 1 : 0);
        if (!LOOPS.containsKey(key) && LOOPS.putIfAbsent(key, Optional.empty()) == null) {
            Runnable compile = () -> LOOPS.put(key, Optional.ofNullable(compile(ending, target, hasErrors, options)));
            if (options.compilesInBackground()) CompilerThread.submit(compile);
            else compile.run();
        }
        return LOOPS.getOrDefault(key, Optional.empty()).orElse(null);
    }

    private static @Nullable Compilation compile(Ending ending, ColumnType target, boolean hasErrors, Options options) {
        ColumnType[] types = {ColumnType.DOUBLES, hasErrors ? ColumnType.DOUBLES : ColumnType.UNUSED};
        ColumnLayout layout = new ColumnLayout(Tape.ofComputedResults(hasErrors), types);
        String name = "the ending " + ending + " of formulas, for " + target.primitive + "s";
        return Compiler.compile(name, () -> Lowering.overColumns(layout, ending, target, Routine.MATH), options)
                .compilation;
    }

    /** Does with a loop what {@link Ending#apply} does. */
    static int apply(Compilation loop, double[] values, double @Nullable [] errors, Strip strip, MemorySegment target) {
        long[] inputs = new long[ColumnLayout.ROWS_INPUT + 1];
        inputs[ColumnLayout.ROWS_INPUT] = strip.rows;
        inputs[ColumnLayout.FIRST_ROW_INPUT] = strip.from;
        MemorySegment lacking = errors == null ? MemorySegment.NULL : MemorySegment.ofArray(errors);
        return (int) Routine.call(loop, inputs, new MemorySegment[] {target, MemorySegment.ofArray(values), lacking});
    }
}
