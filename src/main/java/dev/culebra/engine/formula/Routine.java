package dev.culebra.engine.formula;

import dev.culebra.engine.call.Call;
import dev.culebra.engine.call.CallPlan;
import dev.culebra.engine.code.Executable;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.compile.Compilation;
import dev.culebra.engine.compile.Compiler;
import dev.culebra.engine.compile.Host;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.Observation;
import dev.culebra.engine.compile.Stage;
import dev.culebra.engine.compile.Tier;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.engine.options.Options;
import dev.culebra.engine.trace.Trace;
import dev.culebra.ir.Program;
import java.util.List;
import java.util.Objects;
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
    private final AtomicBoolean hasWarned;
    /** This is made at the first call, which shows how many inputs there are. A race only makes it twice. */
    private volatile @Nullable CallPlan plan;

    private Routine(Kernel kernel, Supplier<List<Stage>> earlierStages, Options options) {
        boolean hasBackEnd = Host.bestUnder(options.ceiling()) != InstructionSet.JAVA;
        this.kernel = kernel;
        this.report = new KernelReport(kernel, earlierStages);
        this.options = options;
        this.hasWarned = hasBackEnd ? new AtomicBoolean() : HAS_WARNED_OF_MACHINE;
    }

    /**
     * Compiles a program.
     *
     * @param program called only if there is a back end
     * @param earlierStages what led to the program, for reports
     */
    static Routine compile(
            String name, Supplier<Program> program, Tier tier, Supplier<List<Stage>> earlierStages, Options options) {
        return new Routine(Compiler.compile(name, program, tier, options), earlierStages, options);
    }

    /** A routine that is left to Java, for a reason. */
    static Routine refuse(String name, String why, Supplier<List<Stage>> earlierStages, Options options) {
        if (!options.isOff()) Trace.fellBack(name, why);
        return new Routine(Kernel.inJava(name, why), earlierStages, options);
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

    /** Takes each input's bits and each slot's primitive array or segment, and gives the result's bits. */
    long call(long[] inputs, Object[] slots) {
        Compilation compilation = Objects.requireNonNull(kernel.compilation);
        CallPlan known = plan;
        if (known == null) {
            plan = known = CallPlan.ofArguments(kernel.name, compilation.executable, inputs.length, slots.length);
        }
        Object[] arguments = new Object[inputs.length + slots.length];
        for (int k = 0; k < inputs.length; k++) arguments[k] = inputs[k];
        System.arraycopy(slots, 0, arguments, inputs.length, slots.length);
        Call call = known.bind(arguments);
        if (!call.run()) call.runOn(compilation.interpreted());
        if (!call.hasReturned()) throw new IllegalStateException("Already closed");
        return call.resultBits();
    }

    /** The same for a program from doubles to a double. A leaf is called directly, since one row takes nanoseconds. */
    double call(double[] inputs) {
        long[] bits = new long[inputs.length];
        for (int k = 0; k < bits.length; k++) bits[k] = Double.doubleToRawLongBits(inputs[k]);
        Executable code = Objects.requireNonNull(kernel.compilation).executable;
        boolean isLeaf = code instanceof NativeCode machineCode && machineCode.leaf != null;
        return Double.longBitsToDouble(isLeaf ? ((NativeCode) code).callLeaf(bits) : call(bits, new Object[0]));
    }

    KernelReport report() {
        return report;
    }
}
