package dev.culebra.engine.formula;

import dev.culebra.backend.Patchwork;
import dev.culebra.backend.StencilBackend;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.code.Run;
import dev.culebra.engine.compile.Compiler;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.trace.Trace;
import dev.culebra.formula.ColumnData;
import dev.culebra.formula.ColumnLayout;
import dev.culebra.formula.StencilWriter;
import dev.culebra.ir.Position;
import dev.culebra.ir.Span;
import dev.culebra.runtime.CodeMemory;
import dev.culebra.runtime.Safepoint;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A tape's loop in the first tier. It is made of stencils, takes whole trips only, and never polls. */
final class PatchedLoop {
    /** One call does at most this many rows, times the tape's weight, so that it does not hold up a safepoint. */
    private static final long WORK_PER_CALL = 1 << 21;

    private final ColumnLayout layout;
    private final StencilLibrary library;
    private final NativeCode entry;
    private final MemorySegment code;
    private final int constants;
    private final long compileNanos;

    private @Nullable KernelReport report;

    private PatchedLoop(ColumnLayout layout, StencilLibrary library, StencilWriter.Written written, long start) {
        this.layout = layout;
        this.library = library;
        entry = library.entry(layout.slots);
        code = CodeMemory.installShared(written.code().bytes());
        constants = written.constants();
        compileNanos = System.nanoTime() - start;
    }

    /** Returns null if the loop cannot be made. The tuned tier then takes over, and says why if it fails too. */
    static @Nullable PatchedLoop make(ColumnLayout layout, InstructionSet isa) {
        long start = System.nanoTime();
        try {
            StencilLibrary library = StencilLibrary.of(isa);
            StencilWriter.Written written = StencilWriter.write(layout, library);
            if (written == null) return null;
            PatchedLoop loop = new PatchedLoop(layout, library, written, start);
            if (Trace.isOn()) Trace.compiled(loop.name(), isa.name(), library.lanes(), loop.compileNanos);
            if (Trace.DUMPS_ASSEMBLY) Trace.dump(loop.name(), Span.join(loop.listing()));
            return loop;
        } catch (RuntimeException | LinkageError | StackOverflowError e) {
            Kernel failed = Compiler.failure(layout.tape.source.title(), e);
            Trace.fellBack(failed.name, failed.whyJava());
            return null;
        }
    }

    /**
     * Writes the results of the first rows of some plain columns to a column of doubles. Returns false, having done
     * nothing, if there is no memory for a stack.
     */
    boolean run(ColumnData[] columns, int rows, ColumnData out) {
        try (Run run = entry.newRun()) {
            if (run == null) return false;
            long[] inputs = layout.inputs(columns, rows);
            inputs[StencilBackend.CODE_INPUT] = code.address();
            inputs[StencilBackend.CONSTANTS_INPUT] = code.address() + constants;
            for (int k = 0; k < inputs.length; k++) run.setInput(k, inputs[k]);

            int trip = library.rowsPerTrip();
            int whole = rows & -trip;
            int perCall = Math.max(trip, (int) (WORK_PER_CALL / layout.tape.weight) & -trip);
            MemorySegment[] slots = layout.slots(columns, out.memory);
            for (int from = 0; from < whole; from += perCall) {
                if (from > 0) Safepoint.allow();
                start(run, slots, from, Math.min(whole, from + perCall));
            }
            if (whole < rows) {
                ColumnData results = ColumnData.allocate(out.type, trip);
                start(run, layout.slots(padded(columns, whole, rows - whole), results.memory), 0, trip);
                out.copyFrom(results, whole, rows - whole);
            }
            return true;
        } finally {
            Reference.reachabilityFence(code);
        }
    }

    private static void start(Run run, MemorySegment[] slots, int from, int to) {
        System.arraycopy(slots, 0, run.slots, 0, slots.length);
        run.setInput(StencilBackend.FROM_INPUT, from);
        run.setInput(StencilBackend.TO_INPUT, to);
        run.start();
    }

    /** Makes a whole trip of the last rows by repeating them. Zeros could send a function down its slow path. */
    private ColumnData[] padded(ColumnData[] columns, int from, int count) {
        int trip = library.rowsPerTrip();
        ColumnData[] padded = columns.clone();
        for (int k = 0; k < columns.length; k++) {
            if (!layout.hasSlot(k)) continue;
            ColumnData copy = ColumnData.allocate(columns[k].type, trip);
            columns[k].copyTo(from, copy, count);
            for (int done = count; done < trip; done *= 2) copy.copyFrom(copy, done, Math.min(done, trip - done));
            padded[k] = copy;
        }
        return padded;
    }

    /** Tells whoever observes this thread that the loop is about to run. */
    void announce() {
        if (!Observation.isOn()) return;
        KernelReport known = report();
        Observation.add(known.kernel(), known);
    }

    private synchronized KernelReport report() {
        if (report == null) {
            Kernel kernel = Kernel.ofStencils(name(), library.isa, library.lanes(), compileNanos, this::listing);
            report = new KernelReport(kernel, () -> Routine.stagesOf(layout.tape.source));
        }
        return report;
    }

    private String name() {
        return layout.tape.source.title() + " (stencils)";
    }

    /** Few listings are ever asked for, so one is made by writing the loop again. */
    private List<Span> listing() {
        Patchwork again =
                Objects.requireNonNull(StencilWriter.write(layout, library)).code();
        return List.of(new Span(again.listing(code.address()), Position.NONE));
    }
}
