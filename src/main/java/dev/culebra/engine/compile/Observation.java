package dev.culebra.engine.compile;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Collects the kernels that one thread calls. While nobody observes, a call pays one load for it. */
public final class Observation {
    private static final ThreadLocal<@Nullable Observation> CURRENT = new ThreadLocal<>();

    private static final int CALLS_SEEN_IN_FULL = 10_000;
    /** A prime, so that the samples do not fall into step with a loop of calls. */
    private static final int CALLS_PER_SAMPLE = 251;

    /** Not volatile: a thread needs to see only its own increment. */
    private static int open;

    private final @Nullable Observation outer = CURRENT.get();
    private final Map<Kernel, KernelReport> reports = new LinkedHashMap<>();

    private final boolean samples;
    private long hotCalls;

    private Observation(boolean samples) {
        this.samples = samples && (outer == null || outer.samples);
    }

    public static List<KernelReport> of(Runnable action) {
        return new Observation(false).watch(action);
    }

    /** As {@link #of}, but looks at only a sample of very many hot calls, each of which would take far longer. */
    public static List<KernelReport> ofSample(Runnable action) {
        return new Observation(true).watch(action);
    }

    private List<KernelReport> watch(Runnable action) {
        CURRENT.set(this);
        count(1);
        try {
            action.run();
        } finally {
            count(-1);
            CURRENT.set(outer);
        }
        // A kernel that waited and was then compiled is one kernel.
        Map<Kernel, KernelReport> distinct = new LinkedHashMap<>();
        for (var entry : reports.entrySet()) distinct.putIfAbsent(entry.getKey().latest(), entry.getValue());
        return List.copyOf(distinct.values());
    }

    private static synchronized void count(int change) {
        open += change;
    }

    public static boolean isOn() {
        return open != 0 && CURRENT.get() != null;
    }

    /** Whether a call that could take a hot site's fast way must be looked at. */
    public static boolean wantsHotCall() {
        Observation current = open == 0 ? null : CURRENT.get();
        return current != null
                && (!current.samples
                        || ++current.hotCalls < CALLS_SEEN_IN_FULL
                        || current.hotCalls % CALLS_PER_SAMPLE == 0);
    }

    public static void add(Kernel kernel, KernelReport report) {
        for (Observation each = CURRENT.get(); each != null; each = each.outer) {
            each.reports.putIfAbsent(kernel, report);
        }
    }
}
