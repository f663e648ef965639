package dev.culebra.engine;

import dev.culebra.bytecode.Assumption;
import java.lang.System.Logger.Level;
import java.util.Locale;

/** Tells people what the engine does: warnings, the {@code culebra.log} trace on standard error, and JFR events. */
final class Trace {
    private static final String LEVEL = Settings.choice("culebra.log", "off", "off", "events", "ir", "asm");
    private static final boolean LOGS = !LEVEL.equals("off");
    static final boolean DUMPS_IR = LEVEL.equals("ir");
    private static final boolean DUMPS_ASSEMBLY = LEVEL.equals("asm");
    private static final boolean WRITES_PERF_MAP = Settings.flag("culebra.perfmap");

    private static final boolean HAS_JFR =
            ModuleLayer.boot().findModule("jdk.jfr").isPresent();

    private Trace() {}

    /** Whether it is worth describing an event. */
    static boolean isOn() {
        return LOGS || isRecording();
    }

    private static boolean isRecording() {
        return HAS_JFR && FlightEvents.mayBeRecorded();
    }

    static void compiled(Kernel kernel) {
        Compilation compilation = kernel.compilation;
        if (compilation == null) {
            fellBack(kernel);
            return;
        }
        if (WRITES_PERF_MAP && compilation.executable instanceof NativeCode code) PerfMap.add(code.memory, kernel.name);
        if (!isOn()) return;
        String isa = compilation.passes.isa.toString();
        int lanes = compilation.passes.lanes();
        double millis = kernel.compileNanos() / 1e6;
        log(String.format(Locale.ROOT, "compiled %s: %s, %d lanes, %.1f ms", kernel.name, isa, lanes, millis));
        if (DUMPS_ASSEMBLY) dump(kernel.name, compilation.assembly());
        if (isRecording()) FlightEvents.compiled(kernel.name, isa, lanes, kernel.compileNanos());
    }

    static void miss(Kernel kernel, Assumption failed) {
        log("failed assumption in " + kernel.name + ": " + failed);
        if (isRecording()) FlightEvents.missed(kernel.name, failed.toString());
    }

    static void exit(Kernel kernel, String what) {
        log("exit from " + kernel.name + ": " + what);
        if (isRecording()) FlightEvents.exited(kernel.name, what);
    }

    static void fellBack(Kernel kernel) {
        log("fallback for " + kernel.name + ": " + kernel.obstacle());
        if (isRecording()) FlightEvents.fellBack(kernel.name, kernel.obstacle());
    }

    static void warn(Kernel kernel) {
        System.getLogger("dev.culebra")
                .log(Level.WARNING, "Running as plain Java: " + kernel.obstacle(), kernel.cause());
    }

    static void dump(String title, Object text) {
        log(title + "\n" + text);
    }

    private static void log(String message) {
        if (LOGS) System.err.println("[culebra] " + message);
    }
}
