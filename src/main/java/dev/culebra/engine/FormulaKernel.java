package dev.culebra.engine;

import dev.culebra.JitException;
import dev.culebra.Report;
import dev.culebra.bytecode.MathRoutines;
import dev.culebra.formula.Batch;
import dev.culebra.formula.Columns;
import dev.culebra.formula.Layout;
import dev.culebra.formula.Limits;
import dev.culebra.formula.Listings;
import dev.culebra.formula.Lowering;
import dev.culebra.formula.Routines;
import dev.culebra.formula.Tape;
import dev.culebra.formula.TapeEvaluator;
import dev.culebra.ir.Block.Role;
import dev.culebra.ir.Program;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The code of one formula, each piece compiled when it is first needed: a function for single rows, a loop for each mix
 * of column types, and a loop over {@link Batch}es for what those cannot take. Java does what cannot be compiled.
 *
 * <p>Many formulas are run once on a few thousand rows, which takes a fraction of the time to compile them. So a loop
 * starts as a draft, which is vectorised but not tuned, and compiles in half the time. Both give the same bits.
 */
public final class FormulaKernel {
    /** Further mixes of column types go through batches, so a formula's code is bounded. */
    private static final int MAX_VERSIONS = 8;

    /**
     * How many rows, times the formula's weight, a draft may run: about as long as tuning takes. That is also brief
     * enough for it to need no safepoint polls.
     */
    private static final long DRAFT_WORK = 1 << 21;

    private static final Routines MATH = MathRoutines::get;
    private static final long[] NO_INPUTS = {};

    private final Tape tape;
    private final Options options;

    private volatile Version[] versions = new Version[0];
    private volatile @Nullable Routine row;
    private volatile @Nullable Routine batchLoop;
    private volatile @Nullable TapeEvaluator evaluator;

    /** The loop for one mix of column types. */
    private final class Version {
        final Layout layout;

        private volatile @Nullable Routine tuned;
        private @Nullable Routine draft;
        private long work;

        Version(Layout layout) {
            this.layout = layout;
        }

        Routine loopFor(int rows) {
            Routine loop = tuned;
            return loop != null ? loop : draftOrTuned(rows);
        }

        private synchronized Routine draftOrTuned(int rows) {
            work += rows * tape.weight;
            if (work > DRAFT_WORK) return tuned();
            if (draft == null) draft = compile(" (draft)", () -> Lowering.overColumns(tape, layout, Role.DRAFT, MATH));
            return draft;
        }

        synchronized Routine tuned() {
            Routine loop = tuned;
            if (loop == null) loop = compile("", () -> Lowering.overColumns(tape, layout, Role.PLAIN, MATH));
            tuned = loop;
            draft = null;
            return loop;
        }
    }

    public FormulaKernel(Tape tape, Options options) {
        this.tape = tape;
        this.options = options;
    }

    public double evaluate(double[] values) {
        Routine routine = row;
        if (routine == null) routine = compileRow();
        if (!routine.isRunnable()) return evaluator().evaluate(values);
        if (Lowering.rowIsInInputs(tape)) return routine.call(values);
        return Double.longBitsToDouble(routine.call(NO_INPUTS, new Object[] {values}));
    }

    public void evaluate(Columns columns, double[] out) {
        Version version = columns.hasMappedFile() && !options.trustsMappedFiles() ? null : version(columns.kinds());
        Routine loop = version == null ? batchLoop() : version.loopFor(out.length);
        if (!loop.isRunnable()) evaluator().evaluate(columns, out);
        else if (version == null) new Batch(tape).run(loop::call, columns, out);
        else loop.call(version.layout.inputs(columns, out.length), version.layout.slots(columns, out));
    }

    /** On the tuned loop for the newest mix of column types, or before there is one, for arrays of doubles. */
    public Report report() {
        Version[] known = versions;
        Version version = known.length > 0 ? known[known.length - 1] : version(Columns.allDoubles(tape));
        return (version == null ? batchLoop() : version.tuned()).report();
    }

    /** Null if such columns must go through batches. */
    private @Nullable Version version(Columns.Kind[] kinds) {
        Version known = find(kinds);
        return known != null ? known : addVersion(kinds);
    }

    private @Nullable Version find(Columns.Kind[] kinds) {
        for (Version version : versions) if (version.layout.matches(kinds)) return version;
        return null;
    }

    private synchronized @Nullable Version addVersion(Columns.Kind[] kinds) {
        Version version = find(kinds);
        Layout layout = new Layout(kinds);
        if (version != null || versions.length == MAX_VERSIONS || !layout.fitsOneCall()) return version;
        version = new Version(layout);
        Version[] more = Arrays.copyOf(versions, versions.length + 1);
        more[versions.length] = version;
        versions = more;
        return version;
    }

    private synchronized Routine batchLoop() {
        Routine loop = batchLoop;
        if (loop == null) loop = compile("", () -> Lowering.overBatch(tape, new Batch(tape), MATH));
        batchLoop = loop;
        return loop;
    }

    private synchronized Routine compileRow() {
        Routine routine = row;
        if (routine == null) routine = compile("", () -> Lowering.row(tape, MATH));
        row = routine;
        return routine;
    }

    private Routine compile(String remark, Supplier<Program> program) {
        Supplier<Program> frontEnd = tape.weight > Limits.COMPILED_WEIGHT ? this::refuse : program;
        return Routine.compile(tape.source.title() + remark, frontEnd, this::earlierStages, options);
    }

    private Program refuse() {
        throw new JitException(
                "cannot compile " + tape.source.title() + ": it takes about " + tape.weight + " instructions, and the"
                        + " limit is " + Limits.COMPILED_WEIGHT + ". Split it into several formulas.",
                null);
    }

    private List<Stage> earlierStages() {
        return List.of(
                Stage.of("source", Listings.text(tape.source)),
                Stage.of("tokens", Listings.tokens(tape.source)),
                Stage.of("ast", Listings.tree(tape.source)));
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
