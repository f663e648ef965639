package dev.culebra.engine.formula;

import dev.culebra.engine.compile.Baseline;
import dev.culebra.engine.compile.Compilation;
import dev.culebra.engine.formula.ColumnLoop.Values;
import dev.culebra.engine.options.Options;
import dev.culebra.formula.ColumnData;
import dev.culebra.formula.ColumnType;
import dev.culebra.formula.Ending;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one call does to each strip for one tape, with the tier already chosen. A tuned loop has the {@link Ending}
 * built in. Any other loop gives doubles, to which it is applied afterwards.
 */
final class StripJob {
    final ColumnLoop loop;
    final Ending ending;
    final ColumnType target;

    private final @Nullable Routine fused;
    private final @Nullable Values values;
    private final @Nullable Values errors;
    private final @Nullable Compilation sharedEnding;

    /** Counts a call of so many rows, and compiles what it needs. */
    StripJob(TapeCode.Mix mix, Ending ending, ColumnType target, int rows, Options options) {
        this.ending = ending;
        this.target = target;
        boolean isExtreme = ending == Ending.MIN || ending == Ending.MAX;
        TapeCode.Rounding rounding =
                isExtreme || target == ColumnType.LONGS ? mix.exactness().rounding() : null;
        loop = rounding == null || isExtreme ? mix.values : rounding.pairs();
        if ((isExtreme && rounding != null) || Baseline.isOn() || !loop.layout.fitsOneCall()) {
            fused = null;
            values = valuesOf(loop, rows);
        } else {
            Values untuned = loop.untunedFor(rows, ending, target);
            Routine tuned = untuned == null ? loop.tuned(ending, target) : null;
            fused = tuned != null && tuned.isRunnable() ? tuned : null;
            values = untuned != null || fused != null ? untuned : loop.evaluator()::evaluate;
        }
        errors = fused != null || rounding == null ? null : valuesOf(rounding.errors(), rows);
        sharedEnding = isBuffered() ? SharedEndings.find(ending, target, errors != null, rows, options) : null;
    }

    private static Values valuesOf(ColumnLoop loop, int rows) {
        if (Baseline.isOn()) return loop.evaluator()::evaluate;
        Values untuned = loop.untunedFor(rows, Ending.STORE, ColumnType.DOUBLES);
        return untuned != null ? untuned : loop.tunedValues();
    }

    /** Tells whether the results pass through a buffer, so that a strip can have only one block of rows. */
    boolean isBuffered() {
        return fused == null && (ending != Ending.STORE || target != ColumnType.DOUBLES);
    }

    /** Does a strip, and returns how many elements it wrote to the start of a plain column. */
    int run(Strip strip, ColumnData into) {
        if (fused != null) return loop.call(fused, strip.columns, strip.rows, strip.from, into);
        Values doubles = Objects.requireNonNull(values);
        if (!isBuffered()) {
            doubles.compute(strip.columns, strip.rows, into);
            return strip.rows;
        }
        double[] lacking = errors == null ? null : compute(errors, strip, strip.errors());
        double[] results = compute(doubles, strip, strip.values());
        if (sharedEnding != null) return SharedEndings.apply(sharedEnding, results, lacking, strip, into.memory);
        return ending.apply(results, lacking, strip.rows, strip.from, into);
    }

    /** Returns the result in one row of a strip. */
    double valueAt(Strip strip, int row) {
        ColumnData[] columns = strip.columns.clone();
        for (int k = 0; k < columns.length; k++) if (loop.layout.hasSlot(k)) columns[k] = columns[k].slice(row, 1);
        double[] value = new double[1];
        (values != null ? values : valuesOf(loop, 1)).compute(columns, 1, ColumnData.of(value));
        return value[0];
    }

    private static double[] compute(Values loop, Strip strip, double[] buffer) {
        loop.compute(strip.columns, strip.rows, ColumnData.of(buffer));
        return buffer;
    }
}
