package dev.culebra.engine.formula;

import dev.culebra.engine.code.Executable;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.code.Run;
import dev.culebra.engine.compile.Compilation;
import dev.culebra.engine.compile.Compiler;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.compile.Stage;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.trace.Trace;
import dev.culebra.formula.FormulaLimits;
import dev.culebra.formula.FormulaText;
import dev.culebra.formula.Listings;
import dev.culebra.formula.MathFunctions;
import dev.culebra.formula.Tape;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Function;
import dev.culebra.ir.Program;
import dev.culebra.runtime.Safepoint;
import dev.culebra.translate.jdk.MathRoutines;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** A tape's program in the tuned tier. It has no exits or recursion, and is called with no class defined for it. */
final class Routine {
    /** This is no lambda, since a cold JVM takes long to link its first. */
    static final MathFunctions MATH = new MathFunctions() {
        @Override
        public Function named(String name) {
            return MathRoutines.get(name);
        }
    };

    private final Kernel kernel;
    private final KernelReport report;
    private final Options options;
    private final AtomicBoolean hasWarned = new AtomicBoolean();

    private Routine(Kernel kernel, FormulaText source, Options options) {
        this.kernel = kernel;
        this.report = new KernelReport(kernel, () -> stagesOf(source));
        this.options = options;
    }

    /** Compiles a tape's program, which is asked for only if there is a back end and the tape is not too heavy. */
    static Routine compile(Tape tape, Supplier<Program> program, Options options) {
        String name = tape.source.title();
        if (tape.weight <= FormulaLimits.COMPILED_WEIGHT) {
            return new Routine(Compiler.compile(name, program, options), tape.source, options);
        }
        String why = "cannot compile " + name + ": it takes about " + tape.weight + " instructions, and the limit is "
                + FormulaLimits.COMPILED_WEIGHT + ". Split it into several formulas.";
        if (!options.isOff()) Trace.fellBack(name, why);
        return new Routine(Kernel.inJava(name, why), tape.source, options);
    }

    /** Returns the stages that come before the IR, for reports. */
    static List<Stage> stagesOf(FormulaText source) {
        return List.of(
                Stage.of("source", Listings.text(source)),
                Stage.of("tokens", Listings.tokens(source)),
                Stage.of("ast", Listings.tree(source)));
    }

    /**
     * Announces a call, and says whether to make it by {@link #call}. If not, the caller does the work in Java, unless
     * the options are strict: then this throws.
     */
    boolean isRunnable() {
        if (Observation.isOn()) Observation.add(kernel, report);
        if (kernel.compilation != null || options.isOff()) return kernel.compilation != null;
        if (options.strict()) throw kernel.exception(options);
        if (!hasWarned.get() && hasWarned.compareAndSet(false, true)) kernel.warn();
        return false;
    }

    /** Takes each input's bits and each slot's memory, and gives the result's bits. */
    long call(long[] inputs, MemorySegment[] slots) {
        return call(Objects.requireNonNull(kernel.compilation), inputs, slots);
    }

    static long call(Compilation compilation, long[] inputs, MemorySegment[] slots) {
        Run onStack = compilation.executable.newRun();
        try (Run run = onStack != null
                ? onStack
                : Objects.requireNonNull(compilation.interpreted().newRun())) {
            for (int k = 0; k < inputs.length; k++) run.setInput(k, inputs[k]);
            for (int k = 0; k < slots.length && k < run.slots.length; k++) run.setSlot(k, slots[k]);
            for (int status = run.start(); status != Frame.RETURNED; status = run.resume()) {
                if (status != Frame.POLLED) throw new IllegalStateException("a formula left with status " + status);
                Safepoint.allow();
            }
            return run.frame.get(Frame.RESULT);
        }
    }

    /** The same for a program from doubles to a double. A leaf is called directly, since one row takes nanoseconds. */
    double call(double[] inputs) {
        long[] bits = new long[inputs.length];
        for (int k = 0; k < bits.length; k++) bits[k] = Double.doubleToRawLongBits(inputs[k]);
        Executable code = Objects.requireNonNull(kernel.compilation).executable;
        boolean isLeaf = code instanceof NativeCode machineCode && machineCode.leaf != null;
        return Double.longBitsToDouble(isLeaf ? ((NativeCode) code).callLeaf(bits) : call(bits, new MemorySegment[0]));
    }

    KernelReport report() {
        return report;
    }
}
