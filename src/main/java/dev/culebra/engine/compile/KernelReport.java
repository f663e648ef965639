package dev.culebra.engine.compile;

import dev.culebra.binding.Translation;
import dev.culebra.classfile.MethodBody;
import dev.culebra.classfile.Refusal;
import dev.culebra.engine.code.NativeCode;
import dev.culebra.engine.compile.Kernel.StencilFacts;
import dev.culebra.engine.options.InstructionSet;
import dev.culebra.ir.Span;
import dev.culebra.report.SourceView;
import dev.culebra.vector.LoopReport;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A view of a {@link Kernel} as it is now, which the API's {@code Report} shows. Texts are made on demand. */
public final class KernelReport {
    /** Lets the command line get at the stages behind one of the API's reports. */
    public interface Holder {
        KernelReport kernelReport();
    }

    private final Kernel first;
    private final @Nullable Class<?> owner;
    private final @Nullable Supplier<List<Stage>> earlierStages;
    private final @Nullable Supplier<List<Kernel>> loops;
    private final @Nullable Supplier<MethodHandle> handle;

    /** A report on a ready-made program, given what led to it. */
    public KernelReport(Kernel kernel, @Nullable Supplier<List<Stage>> earlierStages) {
        this.first = kernel;
        this.owner = null;
        this.earlierStages = earlierStages;
        this.loops = null;
        this.handle = null;
    }

    /**
     * A report on a site's kernel.
     *
     * @param owner the class of its lambda or method
     * @param loops the kernels by which Java goes back into its loops after an exit
     * @param handle the way to call a wrapped function's code
     */
    public KernelReport(
            Kernel kernel, Class<?> owner, Supplier<List<Kernel>> loops, @Nullable Supplier<MethodHandle> handle) {
        this.first = kernel;
        this.owner = owner;
        this.earlierStages = null;
        this.loops = loops;
        this.handle = handle;
    }

    /** The kernel, and then those of its loops that have code. */
    private List<Kernel> parts() {
        List<Kernel> parts = new ArrayList<>(List.of(kernel()));
        for (Kernel loop : loops == null ? List.<Kernel>of() : loops.get())
            if (loop.whyJava().isEmpty()) parts.add(loop);
        return parts;
    }

    public Kernel kernel() {
        return first.latest();
    }

    /** The code that does the kernel's work; null if Java does it. */
    private @Nullable Compilation running() {
        Kernel kernel = kernel();
        return kernel.whyJava().isEmpty() && !(kernel.isAlwaysRedone() && parts().size() == 1)
                ? kernel.compilation
                : null;
    }

    public boolean isNative() {
        Compilation running = running();
        return running != null ? running.executable instanceof NativeCode : kernel().stencils != null;
    }

    public int lanes() {
        StencilFacts stencils = kernel().stencils;
        int lanes = stencils == null ? 1 : stencils.lanes();
        for (Kernel part : running() == null ? List.<Kernel>of() : parts()) {
            lanes = Math.max(lanes, Objects.requireNonNull(part.compilation).lanes());
        }
        return lanes;
    }

    public String reason() {
        return String.join("\n", remarks(false));
    }

    private List<String> remarks(boolean onEveryLoop) {
        Kernel kernel = kernel();
        if (kernel.stencils != null) return List.of();
        if (!kernel.whyJava().isEmpty()) {
            List<String> remarks = new ArrayList<>(List.of(kernel.whyJava()));
            Preview preview = kernel.preview();
            if (preview != null) remarks.addAll(preview.remarks());
            return List.copyOf(remarks);
        }
        Compilation running = running();
        ExitCounts exits = ExitCounts.of(parts());
        Set<String> remarks = new LinkedHashSet<>();
        if (running == null) {
            Refusal cause = exits.commonestCause();
            return List.of("Java does nearly all of its work" + (cause == null ? "." : ": " + cause.getMessage()));
        }
        if (running.passes.isa == InstructionSet.INTERPRETER) remarks.add("The reference interpreter was asked for.");
        if (kernel.translation != null) remarks.addAll(kernel.translation.notes());
        for (Kernel part : parts()) {
            for (LoopReport loop : Objects.requireNonNull(part.compilation).passes.loops) {
                if (onEveryLoop || loop.isMissed()) remarks.add(loop.toString());
            }
        }
        remarks.addAll(exits.describe(onEveryLoop));
        if (!kernel.whyExact.isEmpty()) remarks.add(kernel.whyExact);
        if (!kernel.whyInOrder().isEmpty()) remarks.add(kernel.whyInOrder());
        return List.copyOf(remarks);
    }

    private static @Nullable Translation translationOf(Kernel kernel) {
        Preview preview = kernel.preview();
        return preview == null ? kernel.translation : preview.translation();
    }

    private static @Nullable Pipeline passesOf(Kernel kernel) {
        Preview preview = kernel.preview();
        return kernel.compilation != null ? kernel.compilation.passes : preview == null ? null : preview.passes();
    }

    /** The machine code; empty if there is none. */
    private List<Span> listing() {
        Kernel kernel = kernel();
        Preview preview = kernel.preview();
        if (kernel.stencils != null) return kernel.stencils.assembly().get();
        if (preview != null) return preview.assembly();
        return kernel.compilation != null && kernel.compilation.executable instanceof NativeCode code
                ? code.listing()
                : List.of();
    }

    /** What compiling it has taken in all, with the kernels that it has replaced and those of its loops. */
    public long totalCompileNanos() {
        long nanos = first.compileNanosSince();
        for (Kernel loop : loops == null ? List.<Kernel>of() : loops.get()) nanos += loop.compileNanos();
        return nanos;
    }

    public String bytecode() {
        Translation translation = translationOf(kernel());
        return translation == null ? "" : Span.join(translation.bytecode());
    }

    public String ir() {
        Compilation compilation = kernel().compilation;
        Pipeline passes = passesOf(kernel());
        return compilation != null ? compilation.program.toString() : passes == null ? "" : passes.result.toString();
    }

    public String assembly() {
        return Span.join(listing());
    }

    /** Gives null unless the kernel is a wrapped function. */
    public @Nullable MethodHandle handle() {
        return handle == null ? null : handle.get();
    }

    /** The stages from the source to the assembly, as far as the kernel came. */
    public List<Stage> stages() {
        Kernel kernel = kernel();
        List<Stage> stages = new ArrayList<>(earlierStages == null ? List.of() : earlierStages.get());
        Translation translation = translationOf(kernel());
        if (translation != null) stages.add(Stage.of("bytecode", translation.bytecode()));
        Pipeline passes = passesOf(kernel());
        if (passes != null) {
            stages.add(Stage.of(Stage.TRANSLATE, passes.source, kernel.translationNanos));
            stages.addAll(passes.stages());
        }
        List<Span> listing = listing();
        long nanos = kernel.compilation == null ? 0 : kernel.compilation.backEndNanos;
        if (!listing.isEmpty()) stages.add(new Stage("assembly", listing, null, nanos));
        return stages;
    }

    public String html() {
        List<MethodBody> methods = new ArrayList<>();
        List<LoopReport> verdicts = new ArrayList<>();
        for (Kernel part : parts()) {
            Translation translation = translationOf(part);
            Pipeline passes = passesOf(part);
            if (translation != null) methods.addAll(translation.methods());
            if (passes != null) verdicts.addAll(passes.loops);
        }
        Refusal refusal = kernel().refusal();
        SourceView source = refusal != null && owner != null
                ? StagePage.sourceOf(refusal, owner)
                : StagePage.sourceOf(methods, verdicts);
        return StagePage.html(kernel().name, toString(), source, stages());
    }

    @Override
    public String toString() {
        Compilation running = running();
        StringBuilder text = new StringBuilder(kernel().name).append(": ");
        StencilFacts stencils = kernel().stencils;
        InstructionSet isa = running != null ? running.passes.isa : stencils == null ? null : stencils.isa();
        if (isa == null) {
            text.append("runs as Java");
        } else {
            text.append(isNative() ? "native (" + isa + ")" : "interpreted");
            text.append(lanes() > 1 ? ", " + lanes() + " lanes" : ", scalar");
            text.append(String.format(
                    Locale.ROOT,
                    stencils == null ? ", compiled in %.1f ms" : ", compiled in %.3f ms",
                    kernel().compileNanos() / 1e6));
        }
        for (String remark : remarks(true)) text.append("\n  ").append(remark.replace("\n", "\n  "));
        return text.toString();
    }
}
