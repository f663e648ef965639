package dev.culebra.engine;

import dev.culebra.Isa;
import dev.culebra.ir.Frame;
import dev.culebra.ir.Program;
import dev.culebra.runtime.Downcalls;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A ready-made program without exits or recursion, compiled and called with no class defined for it. */
final class Routine {
    /** The lack of a back end is the same news for every routine. */
    private static final AtomicBoolean HAS_WARNED_OF_MACHINE = new AtomicBoolean();

    private final Kernel kernel;
    private final KernelReport report;
    private final Options options;
    private final @Nullable Compilation compilation;
    private final AtomicBoolean hasWarned;

    private Routine(Kernel kernel, Supplier<List<Stage>> earlierStages, Options options) {
        this.kernel = kernel;
        this.report = new KernelReport(kernel, earlierStages, null);
        this.options = options;
        this.compilation = kernel.compilation;
        this.hasWarned = Machine.isaUnder(options.ceiling()) == Isa.JAVA ? HAS_WARNED_OF_MACHINE : new AtomicBoolean();
    }

    /**
     * @param program called only if there is a back end; it refuses by throwing a {@link dev.culebra.JitException}
     * @param earlierStages what led to the program, for reports
     */
    static Routine compile(
            String name, Supplier<Program> program, Supplier<List<Stage>> earlierStages, Options options) {
        Kernel kernel = Compiler.compile(name, program, options);
        if (options.ceiling() != Isa.JAVA) Trace.compiled(kernel);
        return new Routine(kernel, earlierStages, options);
    }

    /**
     * Announces a call, and says whether to make it by {@link #call}. If not, the caller does the work in Java.
     *
     * @throws dev.culebra.JitException if it cannot run and the options are strict
     */
    boolean isRunnable() {
        if (Observation.isOn()) Observation.add(kernel, report);
        if (compilation != null || options.ceiling() == Isa.JAVA) return compilation != null;
        if (options.strict()) throw kernel.refusal();
        if (!hasWarned.get() && hasWarned.compareAndSet(false, true)) Trace.warn(kernel);
        return false;
    }

    /** Takes each input's bits and each slot's primitive array or segment, and gives the result's bits. */
    long call(long[] inputs, Object[] slots) {
        try (Run run = newRun()) {
            for (int k = 0; k < inputs.length; k++) run.setInput(k, inputs[k]);
            for (int k = 0; k < slots.length; k++) run.setSlot(k, slots[k]);
            int status = run.pastPolls(run.start());
            if (status != Frame.RETURNED) throw new IllegalStateException(kernel.name + " left with status " + status);
            return run.frame.get(Frame.RESULT);
        }
    }

    /** The same for a program from doubles to a double, without a frame where the code is a leaf. */
    double call(double[] inputs) {
        if (compilation != null && compilation.executable instanceof NativeCode code && code.leaf != null) {
            int[] words = code.leaf.inputs();
            long[] registers = new long[Downcalls.INTEGER_REGISTERS + Downcalls.FLOAT_REGISTERS];
            for (int k = 0; k < words.length && words[k] >= 0; k++) {
                registers[Downcalls.INTEGER_REGISTERS + k] = Double.doubleToRawLongBits(inputs[words[k]]);
            }
            return Double.longBitsToDouble(Downcalls.callLeaf(code.start, registers, true));
        }
        long[] bits = new long[inputs.length];
        for (int k = 0; k < bits.length; k++) bits[k] = Double.doubleToRawLongBits(inputs[k]);
        return Double.longBitsToDouble(call(bits, new Object[0]));
    }

    private Run newRun() {
        if (compilation == null) throw kernel.refusal();
        Run run = compilation.executable.newRun();
        return run != null ? run : new InterpretedCode(compilation.passes.result).newRun();
    }

    KernelReport report() {
        return report;
    }
}
