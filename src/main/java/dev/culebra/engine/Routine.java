package dev.culebra.engine;

import dev.culebra.Report;
import dev.culebra.ir.Program;
import java.util.List;

/** A ready-made program without exits, compiled and called with no class defined for it. */
public final class Routine {
    private Routine() {}

    public static Routine compile(String name, Program program, Options options) {
        return new Routine();
    }

    /** If not, the caller does the work in Java. */
    public boolean isRunnable() {
        return false;
    }

    /** Takes each input's bits and each slot's primitive array or segment, and gives the result's bits. */
    public long call(long[] inputs, Object[] slots) {
        throw new IllegalStateException("not runnable");
    }

    /** {@code earlier} are the stages that led to the program. */
    public Report report(List<Stage> earlier) {
        return new KernelReport();
    }
}
