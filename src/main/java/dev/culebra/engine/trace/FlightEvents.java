package dev.culebra.engine.trace;

import jdk.jfr.Category;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Timespan;

/** The events for JDK Flight Recorder. Only this class names {@code jdk.jfr}, which may be absent. */
@SuppressWarnings("UnusedVariable") // The recorder reads the fields.
final class FlightEvents {
    private FlightEvents() {}

    /** Loading an event's class is slow, so none is touched until the recorder has been started. */
    static boolean mayBeRecorded() {
        return FlightRecorder.isInitialized();
    }

    @Category("Culebra")
    private abstract static class KernelEvent extends Event {
        @Label("Kernel")
        String kernel = "";

        final void commit(String name) {
            kernel = name;
            commit();
        }
    }

    @Name("dev.culebra.Compile")
    @Label("Compile")
    private static final class Compile extends KernelEvent {
        @Label("Instruction Set")
        String isa = "";

        @Label("Lanes")
        int lanes;

        @Label("Compile Time")
        @Timespan
        long compileTime;

        static void record(String kernel, String isa, int lanes, long nanos) {
            Compile event = new Compile();
            event.isa = isa;
            event.lanes = lanes;
            event.compileTime = nanos;
            event.commit(kernel);
        }
    }

    private abstract static class Explained extends KernelEvent {
        @Label("Reason")
        String reason = "";

        final void commit(String name, String why) {
            reason = why;
            commit(name);
        }
    }

    @Name("dev.culebra.FailedAssumption")
    @Label("Failed Assumption")
    private static final class FailedAssumption extends Explained {}

    @Name("dev.culebra.Exit")
    @Label("Exit to Java")
    private static final class ExitEvent extends Explained {}

    @Name("dev.culebra.Fallback")
    @Label("Fallback to Java")
    private static final class Fallback extends Explained {}

    static void compiled(String kernel, String isa, int lanes, long nanos) {
        Compile.record(kernel, isa, lanes, nanos);
    }

    static void missed(String kernel, String assumption) {
        new FailedAssumption().commit(kernel, assumption);
    }

    static void exited(String kernel, String reason) {
        new ExitEvent().commit(kernel, reason);
    }

    static void fellBack(String kernel, String reason) {
        new Fallback().commit(kernel, reason);
    }
}
