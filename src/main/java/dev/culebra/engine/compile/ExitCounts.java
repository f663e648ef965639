package dev.culebra.engine.compile;

import dev.culebra.binding.Exit;
import dev.culebra.classfile.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** How often some kernels have left by each of their exits. Exits that are described alike count as one. */
public final class ExitCounts {
    private final Map<String, Long> times = new LinkedHashMap<>();
    private final Map<String, Refusal> causes = new HashMap<>();

    private ExitCounts() {}

    public static ExitCounts of(List<Kernel> kernels) {
        ExitCounts counts = new ExitCounts();
        for (Kernel kernel : kernels) {
            List<Exit> exits = kernel.translation == null ? List.of() : kernel.translation.exits();
            for (int k = 0; k < exits.size(); k++) counts.add(exits.get(k), kernel.timesTaken(k));
        }
        return counts;
    }

    private void add(Exit exit, long taken) {
        Refusal cause = exit.cause();
        if (exit.description().isEmpty() || (cause == null && taken == 0)) return;
        times.put(exit.description(), times.getOrDefault(exit.description(), 0L) + taken);
        if (cause != null) causes.put(exit.description(), cause);
    }

    /** The cause of the exit that was taken most often; null if none that has a cause was taken. */
    public @Nullable Refusal commonestCause() {
        Refusal commonest = null;
        long most = 0;
        for (Map.Entry<String, Long> exit : times.entrySet()) {
            if (exit.getValue() <= most || !causes.containsKey(exit.getKey())) continue;
            most = exit.getValue();
            commonest = causes.get(exit.getKey());
        }
        return commonest;
    }

    /** A line for each exit, or only for those that were taken to do what only Java can. Those end with a remedy. */
    List<String> describe(boolean all) {
        List<String> lines = new ArrayList<>();
        for (Map.Entry<String, Long> exit : times.entrySet()) {
            long taken = exit.getValue();
            Refusal cause = taken > 0 ? causes.get(exit.getKey()) : null;
            if (!all && cause == null) continue;
            String line = exit.getKey() + " (taken " + (taken == 1 ? "once" : taken + " times") + ")";
            lines.add(cause == null ? line : line + ". " + cause.advice());
        }
        return lines;
    }
}
