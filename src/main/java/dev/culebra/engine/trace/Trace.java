package dev.culebra.engine.trace;

import dev.culebra.engine.options.Settings;
import java.lang.System.Logger.Level;
import java.lang.foreign.MemorySegment;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Tells people what the engine does: warnings, the {@code culebra.log} trace on standard error, and JFR events. */
public final class Trace {
    private static final boolean LOGS = !Settings.LOG.equals("off");
    public static final boolean DUMPS_IR = Settings.LOG.equals("ir");
    public static final boolean DUMPS_ASSEMBLY = Settings.LOG.equals("asm");
    private static final boolean HAS_JFR =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Trace() {}

    /** Whether anyone listens, so that it is worth describing an event. */
    public static boolean isOn() {
        return LOGS || isRecording();
    }

    private static boolean isRecording() {
        return HAS_JFR && FlightEvents.mayBeRecorded();
    }

    public static void compiled(String kernel, String isa, int lanes, long nanos) {
        if (LOGS)
            log(String.format(Locale.ROOT, "compiled %s: %s, %d lanes, %.1f ms", kernel, isa, lanes, nanos / 1e6));
        if (isRecording()) FlightEvents.compiled(kernel, isa, lanes, nanos);
    }

    public static void installed(String kernel, MemorySegment code) {
        if (Settings.PERF_MAP) PerfMap.add(code, kernel);
    }

    public static void missed(String kernel, String assumption) {
        log("failed assumption in " + kernel + ": " + assumption);
        if (isRecording()) FlightEvents.missed(kernel, assumption);
    }

    public static void exited(String kernel, String what) {
        log("exit from " + kernel + ": " + what);
        if (isRecording()) FlightEvents.exited(kernel, what);
    }

    public static void fellBack(String kernel, String why) {
        log("fallback for " + kernel + ": " + why);
        if (isRecording()) FlightEvents.fellBack(kernel, why);
    }

    public static void warn(String whyJava, @Nullable Throwable cause) {
        System.getLogger("dev.culebra").log(Level.WARNING, "Running as plain Java: " + whyJava, cause);
    }

    public static void tell(Level level, String message) {
        System.getLogger("dev.culebra").log(level, message);
    }

    public static void dump(String title, Object text) {
        log(title + "\n" + text);
    }

    public static void log(String message) {
        if (LOGS) System.err.println("[culebra] " + message);
    }
}
