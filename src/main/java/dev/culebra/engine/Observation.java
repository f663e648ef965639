package dev.culebra.engine;

import dev.culebra.Report;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the kernels that one thread calls. While nobody observes, a call pays one load for it. */
public final class Observation {
    private static final ThreadLocal<@Nullable Observation> CURRENT = new ThreadLocal<>();

    /** Not volatile: a thread needs to see only its own increment. */
    private static int open;

    private final @Nullable Observation outer = CURRENT.get();
    private final Map<Object, Report> seen = new IdentityHashMap<>();
    private final List<Report> reports = new ArrayList<>();

    private Observation() {}

    public static List<Report> of(Runnable action) {
        Observation observation = new Observation();
        CURRENT.set(observation);
        count(1);
        try {
            action.run();
        } finally {
            count(-1);
            CURRENT.set(observation.outer);
        }
        return List.copyOf(observation.reports);
    }

    private static synchronized void count(int change) {
        open += change;
    }

    static boolean isOn() {
        return open != 0 && CURRENT.get() != null;
    }

    static void add(Object kernel, Report report) {
        for (Observation each = CURRENT.get(); each != null; each = each.outer) {
            if (each.seen.putIfAbsent(kernel, report) == null) each.reports.add(report);
        }
    }
}
