package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Formula;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.util.List;
import java.util.function.Consumer;

/** Runs a check in each way that a formula can run, and makes sure that it was that way. */
final class Tiers {
    private Tiers() {}

    /** The check must make one kind of call, since only the newest loop is tuned. */
    static void each(String text, Consumer<Formula> check) {
        check.accept(Modes.JAVA.formula(text));
        compiled(text, check);
    }

    static void compiled(String text, Consumer<Formula> check) {
        Formula formula = Modes.BEST.formula(text);
        for (Report report : observe(formula, check)) assertTrue(isStencils(report), report::toString);
        Report tuned = Jit.explain(formula);
        assertFalse(isStencils(tuned));
        assertTrue(observe(formula, check).stream().anyMatch(report -> !isStencils(report)), text);
        assertTrue(tuned.isNative(), tuned::toString);
    }

    private static List<Report> observe(Formula formula, Consumer<Formula> check) {
        List<Report> reports = Jit.observe(() -> check.accept(formula));
        assertFalse(reports.isEmpty());
        for (Report report : reports) assertTrue(report.isNative(), report::toString);
        return reports;
    }

    static boolean isStencils(Report report) {
        return report.toString().contains("(stencils)");
    }
}
