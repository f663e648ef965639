package dev.culebra.engine.compare;

import dev.culebra.engine.compile.Baseline;
import dev.culebra.engine.compile.Kernel;
import dev.culebra.engine.compile.KernelReport;
import dev.culebra.engine.compile.Observation;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;

/**
 * The times of one run of an action, as plain Java and with the library. The two take turns in short slices, so that both
 * meet the same noise. The first half of the slices only warms up, and the median of the others counts.
 */
public record Trial(double javaNanos, double libraryNanos, List<KernelReport> reports) {
    /** The policy takes about half of this to settle, and HotSpot to compile both sides. */
    private static final long TOTAL_NANOS = 4_000_000_000L;

    private static final long SLICE_NANOS = 25_000_000;
    private static final int MIN_ROUNDS = 4;

    public static Trial of(Runnable action, LongSupplier clock) {
        List<KernelReport> seen = new ArrayList<>(Observation.ofSample(action));
        Side library = new Side(action, clock);
        Side java = new Side(action, clock);
        long start = clock.getAsLong();
        for (int round = 0; round < MIN_ROUNDS || clock.getAsLong() - start < TOTAL_NANOS; round++) {
            library.runSlice();
            Baseline.run(java::runSlice);
        }
        seen.addAll(Observation.ofSample(action));
        // The earlier report of a kernel knows of more of its compiles.
        Map<Kernel, KernelReport> distinct = new LinkedHashMap<>();
        for (KernelReport report : seen) distinct.putIfAbsent(report.kernel(), report);
        return new Trial(java.steadyNanos(), library.steadyNanos(), List.copyOf(distinct.values()));
    }

    public long compileNanos() {
        long nanos = 0;
        for (KernelReport report : reports) nanos += report.totalCompileNanos();
        return nanos;
    }

    private static final class Side {
        private final Runnable action;
        private final LongSupplier clock;
        /** The mean time of a run in each slice so far. */
        private final List<Double> means = new ArrayList<>();

        private long runs = 1;

        Side(Runnable action, LongSupplier clock) {
            this.action = action;
            this.clock = clock;
        }

        /** Reads the clock only between batches, since that may take longer than the action. */
        void runSlice() {
            long start = clock.getAsLong();
            long done = 0;
            long nanos;
            do {
                for (long k = 0; k < runs; k++) action.run();
                done += runs;
                nanos = Math.max(1, clock.getAsLong() - start);
                runs = Math.clamp(done * SLICE_NANOS / nanos / 8, 1, 2 * runs);
            } while (nanos < SLICE_NANOS);
            means.add((double) nanos / done);
        }

        double steadyNanos() {
            List<Double> later = new ArrayList<>(means.subList(means.size() / 2, means.size()));
            later.sort(null);
            return later.get((later.size() - 1) / 2);
        }
    }
}
