package dev.culebra.engine.compile;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the kernels that one thread calls. While nobody observes, a call pays one load for it. */
public final class Observation {
    private static final ThreadLocal<@Nullable Observation> CURRENT = new ThreadLocal<>();

    /** Not volatile: a thread needs to see only its own increment. */
    private static int open;

    private final @Nullable Observation outer = CURRENT.get();
    private final Map<Kernel, KernelReport> reports = new LinkedHashMap<>();

    private Observation() {}

    public static List<KernelReport> of(Runnable action) {
        Observation observation = new Observation();
        CURRENT.set(observation);
        count(1);
        try {
            action.run();
        } finally {
            count(-1);
            CURRENT.set(observation.outer);
        }
        // A kernel that waited and was then compiled is one kernel.
        Map<Kernel, KernelReport> distinct = new LinkedHashMap<>();
        for (var entry : observation.reports.entrySet())
            distinct.putIfAbsent(entry.getKey().latest(), entry.getValue());
        return List.copyOf(distinct.values());
    }

    private static synchronized void count(int change) {
        open += change;
    }

    public static boolean isOn() {
        return open != 0 && CURRENT.get() != null;
    }

    public static void add(Kernel kernel, KernelReport report) {
        for (Observation each = CURRENT.get(); each != null; each = each.outer) {
            each.reports.putIfAbsent(kernel, report);
        }
    }
}
