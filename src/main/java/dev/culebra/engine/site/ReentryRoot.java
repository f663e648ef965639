package dev.culebra.engine.site;

import dev.culebra.binding.EntryPoint;
import dev.culebra.binding.ResumePoint;
import dev.culebra.resume.MethodCopies;
import dev.culebra.resume.MethodCopies.Mode;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;

/**
 * One loop, entered at its header with the live locals as arguments. Its result is the {@link Departure} by which native
 * code left. The caller is Java that is running the loop already, so to run it "as Java" is to give null.
 */
final class ReentryRoot extends Root {
    ReentryRoot(ResumePoint header) {
        super(EntryPoint.of(header), header.method().owner);
    }

    @Override
    protected MethodHandle findJava() {
        return MethodHandles.empty(type);
    }

    @Override
    protected MethodHandle copyIn(MethodCopies copies, Mode mode) {
        return java();
    }
}
