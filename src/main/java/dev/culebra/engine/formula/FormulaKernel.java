package dev.culebra.engine.formula;

import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.Stage;
import dev.culebra.engine.compile.Tier;
import dev.culebra.engine.options.Options;
import dev.culebra.formula.ColumnBatch;
import dev.culebra.formula.ColumnLayout;
import dev.culebra.formula.ColumnType;
import dev.culebra.formula.Columns;
import dev.culebra.formula.FormulaLimits;
import dev.culebra.formula.Listings;
import dev.culebra.formula.Lowering;
import dev.culebra.formula.MathFunctions;
import dev.culebra.formula.NumberType;
import dev.culebra.formula.Tape;
import dev.culebra.formula.TapeEvaluator;
import dev.culebra.ir.Block.Role;
import dev.culebra.ir.Program;
import dev.culebra.runtime.Segments;
import dev.culebra.translate.jdk.MathRoutines;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The code of one formula, each piece compiled when it is first needed: a function for single rows, a loop for each mix
 * of column types, and loops over a {@link ColumnBatch} for what those cannot take. Java does what cannot be compiled.
 *
 * <p>Many formulas are run once on a few thousand rows, which takes a fraction of the time to compile them. So a loop
 * starts as a draft, which is vectorised but not tuned, and compiles in half the time. Both give the same bits.
 */
public final class FormulaKernel {
    /** Further mixes of column types go through batches, so a formula's code is bounded. */
    private static final int MAX_LOOPS = 8;

    /** A formula remembers this many specialisations, and then starts afresh, so its memory is bounded too. */
    private static final int MAX_SPECIALISATIONS = 256;

    /**
     * A draft may run this many rows, times the formula's weight, which takes about as long as tuning. That is also
     * brief enough for it to need no safepoint polls.
     */
    private static final long DRAFT_WORK = 1 << 21;

    private static final MathFunctions MATH = MathRoutines::get;
    private static final long[] NO_INPUTS = {};

    private final Tape written;
    private final Options options;
    private final Specialisation forDoubles;
    private final Map<List<NumberType>, Specialisation> forWholeNumbers = new ConcurrentHashMap<>();

    private volatile ColumnLoop[] loops = new ColumnLoop[0];
    private volatile @Nullable Routine row;

    /** The formula's steps for one choice of which variables are whole, and the ways to run them on any columns. */
    private final class Specialisation {
        final Tape tape;

        private volatile @Nullable Routine batchLoop;
        private volatile @Nullable TapeEvaluator evaluator;

        Specialisation(Tape tape) {
            this.tape = tape;
        }

        synchronized Routine batchLoop() {
            Routine loop = batchLoop;
            if (loop == null)
                loop = compile(tape, Tier.TUNED, () -> Lowering.overBatch(tape, new ColumnBatch(tape), MATH));
            batchLoop = loop;
            return loop;
        }

        TapeEvaluator evaluator() {
            TapeEvaluator known = evaluator;
            if (known == null) {
                known = new TapeEvaluator(tape);
                evaluator = known;
            }
            return known;
        }
    }

    /** The loop that reads one mix of column types in place. */
    private final class ColumnLoop {
        final ColumnLayout layout;

        private volatile @Nullable Routine tuned;
        private @Nullable Routine draft;
        private long work;

        ColumnLoop(ColumnLayout layout) {
            this.layout = layout;
        }

        Routine codeFor(int rows) {
            Routine code = tuned;
            return code != null ? code : draftOrTuned(rows);
        }

        private synchronized Routine draftOrTuned(int rows) {
            work += rows * layout.tape.weight;
            if (work > DRAFT_WORK) return tuned();
            if (draft == null) draft = compileAs(Tier.DRAFT);
            return draft;
        }

        synchronized Routine tuned() {
            Routine code = tuned;
            if (code == null) code = compileAs(Tier.TUNED);
            tuned = code;
            draft = null;
            return code;
        }

        private Routine compileAs(Tier tier) {
            Role role = tier == Tier.DRAFT ? Role.DRAFT : Role.PLAIN;
            return compile(layout.tape, tier, () -> Lowering.overColumns(layout, role, MATH));
        }
    }

    public FormulaKernel(Tape written, Options options) {
        this.written = written;
        this.options = options;
        forDoubles = new Specialisation(written.specialisedForDoubles());
    }

    public double evaluate(double[] values) {
        Routine routine = row;
        if (routine == null) routine = compileRow();
        if (!routine.isRunnable()) return forDoubles.evaluator().evaluate(values);
        if (Lowering.rowIsInInputs(written)) return routine.call(values);
        return Double.longBitsToDouble(routine.call(NO_INPUTS, new Object[] {values}));
    }

    public void evaluate(Columns columns, double[] out) {
        Specialisation steps = columns.hasWholeNumbers() ? specialisation(columns.numberTypes()) : forDoubles;
        ColumnLoop loop = mayReadInPlace(columns) ? loop(steps.tape, columns.types()) : null;
        Routine code = loop == null ? steps.batchLoop() : loop.codeFor(out.length);
        if (!code.isRunnable()) steps.evaluator().evaluate(columns, out);
        else if (loop == null) new ColumnBatch(steps.tape).run(code::call, columns, out);
        else code.call(loop.layout.inputs(columns, out.length), loop.layout.slots(columns, out));
    }

    /** Reports on the tuned loop for the newest mix of column types, or before there is one, for arrays of doubles. */
    public KernelReport report() {
        ColumnLoop[] known = loops;
        ColumnLoop loop =
                known.length > 0 ? known[known.length - 1] : loop(forDoubles.tape, Columns.allDoubles(written));
        return (loop == null ? forDoubles.batchLoop() : loop.tuned()).report();
    }

    /** Native code would kill the JVM if it read a mapped file that has been truncated, where Java only throws. */
    private boolean mayReadInPlace(Columns columns) {
        if (options.trustsMappedFiles()) return true;
        for (int k = 0; k < written.variables.size(); k++) {
            if (columns.get(k) instanceof MemorySegment segment && Segments.isMapped(segment, null)) return false;
        }
        return true;
    }

    private Specialisation specialisation(List<NumberType> types) {
        Specialisation known = forWholeNumbers.get(types);
        if (known != null) return known;
        Tape tape = written.specialisedFor(types);
        known = tape.computesSameAs(forDoubles.tape) ? forDoubles : new Specialisation(tape);
        if (forWholeNumbers.size() >= MAX_SPECIALISATIONS) forWholeNumbers.clear();
        forWholeNumbers.put(types, known);
        return known;
    }

    /** Returns the loop that reads such columns in place, or null if they must go through batches. */
    private @Nullable ColumnLoop loop(Tape tape, ColumnType[] types) {
        ColumnLoop known = find(tape, types);
        return known != null ? known : addLoop(tape, types);
    }

    private @Nullable ColumnLoop find(Tape tape, ColumnType[] types) {
        for (ColumnLoop loop : loops) if (loop.layout.matches(tape, types)) return loop;
        return null;
    }

    private synchronized @Nullable ColumnLoop addLoop(Tape tape, ColumnType[] types) {
        ColumnLoop loop = find(tape, types);
        ColumnLayout layout = new ColumnLayout(tape, types);
        if (loop != null || loops.length == MAX_LOOPS || !layout.fitsOneCall()) return loop;
        loop = new ColumnLoop(layout);
        ColumnLoop[] more = Arrays.copyOf(loops, loops.length + 1);
        more[loops.length] = loop;
        loops = more;
        return loop;
    }

    private synchronized Routine compileRow() {
        Routine routine = row;
        if (routine == null) routine = compile(forDoubles.tape, Tier.TUNED, () -> Lowering.row(forDoubles.tape, MATH));
        row = routine;
        return routine;
    }

    private Routine compile(Tape tape, Tier tier, Supplier<Program> program) {
        String name = tape.source.title() + (tier == Tier.DRAFT ? " (draft)" : "");
        if (tape.weight <= FormulaLimits.COMPILED_WEIGHT)
            return Routine.compile(name, program, tier, this::earlierStages, options);
        String why =
                "cannot compile " + tape.source.title() + ": it takes about " + tape.weight + " instructions, and the"
                        + " limit is " + FormulaLimits.COMPILED_WEIGHT + ". Split it into several formulas.";
        return Routine.refuse(name, why, this::earlierStages, options);
    }

    private List<Stage> earlierStages() {
        return List.of(
                Stage.of("source", Listings.text(written.source)),
                Stage.of("tokens", Listings.tokens(written.source)),
                Stage.of("ast", Listings.tree(written.source)));
    }
}
