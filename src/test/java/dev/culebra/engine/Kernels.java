package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.engine.options.Tuning;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Ways to watch the engine from outside. */
final class Kernels {
    /** More calls than it takes for a version to get its fast binder. */
    static final int CALLS = Tuning.DEFAULT.hotCalls() + 100;

    private Kernels() {}

    static Report only(Runnable action) {
        List<Report> reports = Jit.observe(action);
        assertEquals(1, reports.size(), reports::toString);
        return reports.get(0);
    }

    static List<Report> assertNative(Runnable action) {
        List<Report> reports = Jit.observe(action);
        assertTrue(!reports.isEmpty() && reports.stream().allMatch(Report::isNative), reports::toString);
        return reports;
    }

    /** Runs a check natively: while its kernels are cold, and after they are hot. Observing keeps a call cold. */
    static void coldAndHot(Runnable check) {
        assertNative(check);
        for (int k = 0; k < CALLS; k++) check.run();
        assertNative(check);
    }

    static List<String> warnings(Runnable action) {
        List<String> messages = new ArrayList<>();
        Logger logger = Logger.getLogger("dev.culebra");
        Handler handler = new Handler() {
            @Override
            public void publish(LogRecord record) {
                messages.add(record.getMessage());
            }

            @Override
            public void flush() {}

            @Override
            public void close() {}
        };
        logger.addHandler(handler);
        logger.setUseParentHandlers(false);
        try {
            action.run();
        } finally {
            logger.removeHandler(handler);
            logger.setUseParentHandlers(true);
        }
        return messages;
    }

    /** Repeats an action until something holds, for a time that only a failure uses up. */
    static void until(BooleanSupplier holds, Runnable action) {
        long start = System.nanoTime();
        while (!holds.getAsBoolean()) {
            assertTrue(System.nanoTime() - start < 20e9, "it never happened");
            action.run();
        }
    }

    static void assertCollected(Reference<?> reference) {
        for (int k = 0; k < 20 && !reference.refersTo(null); k++) System.gc();
        assertTrue(reference.refersTo(null), "it is still reachable");
    }
}
