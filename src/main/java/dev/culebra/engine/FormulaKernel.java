package dev.culebra.engine;

import dev.culebra.Report;
import dev.culebra.bytecode.MathRoutines;
import dev.culebra.formula.Batch;
import dev.culebra.formula.Columns;
import dev.culebra.formula.Layout;
import dev.culebra.formula.Listings;
import dev.culebra.formula.Lowering;
import dev.culebra.formula.Routines;
import dev.culebra.formula.Tape;
import dev.culebra.formula.TapeEvaluator;
import dev.culebra.ir.Program;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The code of one formula, each piece compiled when it is first needed: a function for single rows, a loop for each mix
 * of column types, and a loop over {@link Batch}es for what those cannot take. Java does what cannot be compiled.
 */
public final class FormulaKernel {
    /** Further mixes of column types go through batches, so a formula's code is bounded. */
    private static final int MAX_VERSIONS = 8;

    private static final Routines MATH = MathRoutines::get;
    private static final Object[] NO_SLOTS = {};

    private record Version(Layout layout, Routine loop) {}

    private final Tape tape;
    private final Options options;

    private volatile Version[] versions = new Version[0];
    private volatile @Nullable Routine row;
    private volatile @Nullable Routine batchLoop;
    private volatile @Nullable Routine lastCompiledLoop;
    private volatile @Nullable TapeEvaluator evaluator;

    public FormulaKernel(Tape tape, Options options) {
        this.tape = tape;
        this.options = options;
    }

    public double evaluate(double[] values) {
        Routine routine = row;
        if (routine == null) routine = compileRow();
        if (!routine.isRunnable()) return evaluator().evaluate(values);
        boolean inInputs = Lowering.rowIsInInputs(tape);
        long[] inputs = new long[inInputs ? values.length : 0];
        for (int k = 0; k < inputs.length; k++) inputs[k] = Double.doubleToRawLongBits(values[k]);
        return Double.longBitsToDouble(routine.call(inputs, inInputs ? NO_SLOTS : new Object[] {values}));
    }

    public void evaluate(Columns columns, double[] out) {
        Version version = columns.hasMappedFile() && !options.trustsMappedFiles() ? null : version(columns.kinds());
        Routine loop = version == null ? batchLoop() : version.loop;
        if (!loop.isRunnable()) evaluator().evaluate(columns, out);
        else if (version == null) new Batch(tape).run(loop::call, columns, out);
        else loop.call(version.layout.inputs(columns, out.length), version.layout.slots(columns, out));
    }

    /** On the loop that was compiled last, or before there is one, the loop over arrays of doubles. */
    public Report report() {
        return explainedLoop().report();
    }

    private Routine explainedLoop() {
        Routine loop = lastCompiledLoop;
        if (loop != null) return loop;
        Version version = version(Columns.allDoubles(tape));
        return version == null ? batchLoop() : version.loop;
    }

    private List<Stage> earlierStages() {
        return List.of(
                Stage.of("source", Listings.text(tape.source)),
                Stage.of("tokens", Listings.tokens(tape.source)),
                Stage.of("ast", Listings.tree(tape.source)));
    }

    /** The loop that reads such columns in place, or null if they must go through batches. */
    private @Nullable Version version(Columns.Kind[] kinds) {
        Version known = find(kinds);
        return known != null ? known : compileVersion(new Layout(kinds), kinds);
    }

    private @Nullable Version find(Columns.Kind[] kinds) {
        for (Version version : versions) if (version.layout.matches(kinds)) return version;
        return null;
    }

    private synchronized @Nullable Version compileVersion(Layout layout, Columns.Kind[] kinds) {
        Version version = find(kinds);
        if (version != null || versions.length == MAX_VERSIONS || !layout.fitsOneCall()) return version;
        version = new Version(layout, compile(() -> Lowering.overColumns(tape, layout, MATH)));
        Version[] more = Arrays.copyOf(versions, versions.length + 1);
        more[versions.length] = version;
        versions = more;
        lastCompiledLoop = version.loop;
        return version;
    }

    private synchronized Routine batchLoop() {
        Routine loop = batchLoop;
        if (loop == null) {
            loop = compile(() -> Lowering.overBatch(tape, new Batch(tape), MATH));
            batchLoop = loop;
            lastCompiledLoop = loop;
        }
        return loop;
    }

    private synchronized Routine compileRow() {
        Routine routine = row;
        if (routine == null) routine = compile(() -> Lowering.row(tape, MATH));
        row = routine;
        return routine;
    }

    private Routine compile(Supplier<Program> program) {
        return Routine.compile(tape.source.title(), program, this::earlierStages, options);
    }

    private TapeEvaluator evaluator() {
        TapeEvaluator known = evaluator;
        if (known == null) {
            known = new TapeEvaluator(tape);
            evaluator = known;
        }
        return known;
    }
}
