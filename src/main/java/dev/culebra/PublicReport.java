package dev.culebra;

import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.KernelReport;
import java.lang.invoke.MethodHandle;
import java.time.Duration;

/** The engine's view of a kernel, as a {@link Report}. */
final class PublicReport implements Report, KernelReport.Holder {
    private final KernelReport view;

    PublicReport(KernelReport view) {
        this.view = view;
    }

    @Override
    public KernelReport kernelReport() {
        return view;
    }

    @Override
    public boolean isNative() {
        return view.isNative();
    }

    @Override
    public int lanes() {
        return view.lanes();
    }

    @Override
    public String reason() {
        return view.reason();
    }

    @Override
    public Duration compileTime() {
        return Duration.ofNanos(view.kernel().compileNanos());
    }

    @Override
    public String bytecode() {
        return view.bytecode();
    }

    @Override
    public String ir() {
        return view.ir();
    }

    @Override
    public String assembly() {
        return view.assembly();
    }

    @Override
    public MethodHandle handle() {
        Kernel kernel = view.kernel();
        MethodHandle handle = view.handle();
        if (handle == null) throw new JitException(kernel.name + " is not a wrapped function", null);
        if (!kernel.whyJava().isEmpty()) throw new JitException(kernel.whyJava(), kernel.failure());
        return handle;
    }

    @Override
    public String html() {
        return view.html();
    }

    @Override
    public String toString() {
        return view.toString();
    }
}
