package dev.culebra.engine;

import dev.culebra.Isa;
import dev.culebra.JitException;
import dev.culebra.Report;
import dev.culebra.bytecode.Translation;
import dev.culebra.ir.Span;
import dev.culebra.vector.LoopReport;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A view of a {@link Kernel} as it is now. Texts are made when they are asked for. */
public final class KernelReport implements Report {
    private final Kernel first;
    private final @Nullable Supplier<List<Stage>> earlierStages;
    private final @Nullable Supplier<MethodHandle> handle;

    KernelReport(
            Kernel kernel, @Nullable Supplier<List<Stage>> earlierStages, @Nullable Supplier<MethodHandle> handle) {
        this.first = kernel;
        this.earlierStages = earlierStages;
        this.handle = handle;
    }

    private Kernel kernel() {
        return first.latest();
    }

    /** Null unless the kernel's calls go to it. */
    private @Nullable Compilation running() {
        Kernel kernel = kernel();
        return kernel.isCompiled() ? kernel.compilation : null;
    }

    @Override
    public boolean isNative() {
        Compilation running = running();
        return running != null && running.executable instanceof NativeCode;
    }

    @Override
    public int lanes() {
        Compilation running = running();
        return running == null ? 1 : running.passes.lanes();
    }

    @Override
    public String reason() {
        return String.join("\n", remarks(false));
    }

    private Set<String> remarks(boolean onEveryLoop) {
        Kernel kernel = kernel();
        Compilation running = running();
        Set<String> remarks = new LinkedHashSet<>();
        if (running == null) {
            remarks.add(kernel.obstacle());
            return remarks;
        }
        if (running.passes.isa == Isa.INTERPRETER) remarks.add("The reference interpreter was asked for.");
        if (kernel.translation != null) remarks.addAll(kernel.translation.notes());
        for (LoopReport loop : running.passes.loops) {
            if (onEveryLoop || loop.isMissed()) remarks.add(loop.toString());
        }
        if (!kernel.whyInOrder.isEmpty()) remarks.add(kernel.whyInOrder);
        return remarks;
    }

    @Override
    public Duration compileTime() {
        return Duration.ofNanos(kernel().compileNanos());
    }

    @Override
    public String bytecode() {
        Translation translation = kernel().translation;
        return translation == null ? "" : Span.join(translation.bytecode());
    }

    @Override
    public String ir() {
        Compilation compilation = kernel().compilation;
        return compilation == null ? "" : compilation.program.toString();
    }

    @Override
    public String assembly() {
        Compilation compilation = kernel().compilation;
        return compilation == null ? "" : compilation.assembly();
    }

    @Override
    public MethodHandle handle() {
        if (handle == null) throw new JitException(kernel().name + " is not a wrapped function", null);
        if (running() == null) throw kernel().refusal();
        return handle.get();
    }

    /** From the source to the assembly, as far as the kernel came. */
    public List<Stage> stages() {
        Kernel kernel = kernel();
        List<Stage> stages = new ArrayList<>(earlierStages == null ? List.of() : earlierStages.get());
        if (kernel.translation != null) stages.add(Stage.of("bytecode", kernel.translation.bytecode()));
        Compilation compilation = kernel.compilation;
        if (compilation == null) return stages;
        stages.add(Stage.of(Stage.TRANSLATE, compilation.passes.source, kernel.translationNanos));
        stages.addAll(compilation.passes.stages());
        if (compilation.executable instanceof NativeCode code) {
            stages.add(new Stage("assembly", code.listing(), null, compilation.backEndNanos));
        }
        return stages;
    }

    @Override
    public String html() {
        return StagePage.html(kernel().name, toString(), stages());
    }

    @Override
    public String toString() {
        Compilation running = running();
        StringBuilder text = new StringBuilder(kernel().name).append(": ");
        if (running == null) {
            text.append("runs as Java");
        } else {
            text.append(isNative() ? "native (" + running.passes.isa + ")" : "interpreted");
            text.append(lanes() > 1 ? ", " + lanes() + " lanes" : ", scalar");
            text.append(String.format(Locale.ROOT, ", compiled in %.1f ms", kernel().compileNanos() / 1e6));
        }
        for (String remark : remarks(true)) text.append("\n  ").append(remark.replace("\n", "\n  "));
        return text.toString();
    }
}
