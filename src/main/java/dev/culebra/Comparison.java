package dev.culebra;

import dev.culebra.engine.compare.Trial;
import dev.culebra.engine.compile.KernelReport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;

/** What {@link Jit#compare} has measured. Its {@code toString()} is a summary for people, with each kernel's report. */
public final class Comparison {
    /** A smaller gain than this may be noise. */
    private static final double CLEAR_GAIN = 1.05;

    private final Trial trial;

    Comparison(Trial trial) {
        this.trial = trial;
    }

    /** {@return how long one run of the action takes as plain Java, once warm} */
    public Duration javaTime() {
        return Duration.ofNanos(Math.round(trial.javaNanos()));
    }

    /** {@return how long one run of the action takes with the library, once warm} */
    public Duration time() {
        return Duration.ofNanos(Math.round(trial.libraryNanos()));
    }

    /** {@return plain Java's time divided by the library's, so that more than 1 is a gain} */
    public double ratio() {
        return trial.javaNanos() / trial.libraryNanos();
    }

    /** {@return how long the action's kernels took to compile} The first kernel in a JVM also loads the compiler. */
    public Duration compileTime() {
        return Duration.ofNanos(trial.compileNanos());
    }

    /** {@return after how many runs of the action the compile time is repaid} It is empty without a clear gain. */
    public OptionalLong callsToRepay() {
        if (ratio() < CLEAR_GAIN || trial.compileNanos() == 0) return OptionalLong.empty();
        return OptionalLong.of((long) Math.ceil(trial.compileNanos() / (trial.javaNanos() - trial.libraryNanos())));
    }

    /** {@return one report for each distinct kernel that the action called on this thread} */
    public List<Report> reports() {
        List<Report> reports = new ArrayList<>();
        for (KernelReport report : trial.reports()) reports.add(new PublicReport(report));
        return List.copyOf(reports);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder(String.format(
                Locale.ROOT,
                "Plain Java takes %s and Culebra %s: %.2f times as fast.\n",
                format(trial.javaNanos()),
                format(trial.libraryNanos()),
                ratio()));
        OptionalLong calls = callsToRepay();
        if (trial.reports().isEmpty()) {
            text.append("The action called no kernel on this thread.");
        } else {
            text.append("Compiling took ")
                    .append(format((double) trial.compileNanos()))
                    .append(", which ");
            if (calls.isEmpty()) text.append("no gain repays.");
            else if (calls.getAsLong() == 1) text.append("one call repays.");
            else text.append(String.format(Locale.ROOT, "%,d calls repay.", calls.getAsLong()));
        }
        for (KernelReport report : trial.reports()) text.append('\n').append(report);
        return text.toString();
    }

    private static String format(double nanos) {
        String[] units = {"ns", "us", "ms", "s"};
        int unit = Math.clamp((long) Math.log10(nanos) / 3, 0, units.length - 1);
        return String.format(Locale.ROOT, "%.1f %s", nanos / Math.pow(1000, unit), units[unit]);
    }
}
