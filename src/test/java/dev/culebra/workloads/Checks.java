package dev.culebra.workloads;

import dev.culebra.Jit;
import dev.culebra.Report;
import java.lang.reflect.Array;
import java.util.List;
import java.util.Objects;

/** What a workload or a benchmark must pass. */
public final class Checks {
    /** A result that cancels to almost nothing has no relative accuracy. */
    private static final double ABSOLUTE_ERROR = 1e-12;

    private Checks() {}

    /** Compares two primitive arrays: bit for bit if the tolerance is 0, and otherwise by relative error. */
    public static void same(Object expected, Object actual, double tolerance) {
        if (Objects.deepEquals(expected, actual)) return;
        if (Array.getLength(expected) != Array.getLength(actual)) throw new AssertionError("the lengths differ");
        for (int i = 0; i < Array.getLength(expected); i++) {
            double want = Array.getDouble(expected, i), error = Math.abs(Array.getDouble(actual, i) - want);
            if (tolerance > 0 && error <= tolerance * Math.abs(want) + ABSOLUTE_ERROR) continue;
            if (!Array.get(expected, i).equals(Array.get(actual, i))) {
                throw new AssertionError(
                        "result " + i + " is " + Array.get(actual, i) + ", not " + Array.get(expected, i));
            }
        }
    }

    /** Runs the action, which must call at least one kernel, and only native ones. */
    public static void runsNatively(Runnable action) {
        List<Report> reports = Jit.observe(action);
        if (reports.isEmpty()) throw new AssertionError("no kernel was called");
        for (Report report : reports) {
            if (!report.isNative()) throw new AssertionError("a kernel ran as Java: " + report.reason());
        }
    }
}
