package dev.culebra.engine;

import dev.culebra.JitException;
import dev.culebra.Report;
import java.lang.invoke.MethodHandle;
import java.time.Duration;
import java.util.List;

final class KernelReport implements Report {
    @Override public boolean isNative() { return false; }
    @Override public int lanes() { return 1; }
    @Override public String reason() { return "there is no back end"; }
    @Override public Duration compileTime() { return Duration.ZERO; }
    @Override public String bytecode() { return ""; }
    @Override public String ir() { return ""; }
    @Override public String assembly() { return ""; }
    @Override public MethodHandle handle() { throw new JitException(reason(), null); }
    @Override public String html() { return stages().toString(); }
    List<Stage> stages() { return List.of(); }
}
