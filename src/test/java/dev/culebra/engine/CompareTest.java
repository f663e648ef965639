package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Comparison;
import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.engine.compare.Trial;
import dev.culebra.engine.compile.Baseline;
import dev.culebra.engine.compile.Observation;
import java.time.Duration;
import java.util.List;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;

class CompareTest {
    @Test
    void eachSideIsTimedOnceItIsWarm() {
        long[] now = {0};
        int[] runs = {0};
        Runnable action = () -> now[0] += Baseline.isOn() ? 9_000_000 : ++runs[0] < 50 ? 30_000_000 : 2_000_000;
        Trial trial = Trial.of(action, () -> now[0]);
        assertEquals(9_000_000, trial.javaNanos());
        assertEquals(2_000_000, trial.libraryNanos());
        assertEquals(List.of(), trial.reports());
    }

    @Test
    void theBaselineNeverEntersNativeCodeWhetherASiteIsColdOrHot() {
        Engine engine = Engines.tuned(Jit.engine().strict(), 5, () -> 0);
        int[] data = new int[100];
        IntUnaryOperator twice = engine.wrap(x -> 2 * x);
        Runnable action = () -> {
            engine.range(100).parallel().forEach(i -> data[i]++);
            engine.run(() -> data[0]++);
            assertEquals(6, twice.applyAsInt(3));
        };
        for (int round = 0; round < 10; round++) {
            Baseline.run(() -> assertEquals(List.of(), Jit.observe(action)));
            List<Report> reports = Jit.observe(action);
            assertEquals(3, reports.stream().filter(Report::isNative).count(), reports::toString);
        }
        assertTrue(Engines.siteOf(twice, engine).selector.isHot());
        assertEquals(40, data[0]);
        assertEquals(20, data[99]);
    }

    @Test
    void theSummaryHasTheTimesTheCostAndTheReports() {
        double[] out = new double[10_000];
        long[] now = {0};
        Runnable action = () -> {
            Jit.range(out.length).forEach(i -> out[i] = Math.sin(i));
            now[0] += Baseline.isOn() ? 500_000_000 : 125_000_000;
        };
        Comparison comparison = Engines.comparisonOf(Trial.of(action, () -> now[0]));
        assertEquals(4, comparison.ratio());
        assertEquals(Duration.ofMillis(500), comparison.javaTime());
        assertEquals(Duration.ofMillis(125), comparison.time());
        assertTrue(comparison.reports().getFirst().isNative());
        assertEquals(comparison.reports().getFirst().compileTime(), comparison.compileTime());
        assertEquals(
                Math.ceilDiv(comparison.compileTime().toNanos(), 375_000_000),
                comparison.callsToRepay().orElseThrow());
        String text = comparison.toString();
        assertTrue(text.contains("500.0 ms and Culebra 125.0 ms: 4.00 times") && text.contains(" lanes"), text);
    }

    @Test
    void aLossIsNeverRepaid() {
        Comparison comparison = Engines.comparisonOf(new Trial(
                10, 20, Observation.of(() -> Jit.range(5).count(i -> i > 1))));
        assertTrue(comparison.callsToRepay().isEmpty());
        assertTrue(comparison.toString().contains("no gain repays"), comparison::toString);
    }

    @Test
    void whatTheActionThrowsComesOut() {
        assertThrows(
                ArithmeticException.class, () -> Jit.compare(() -> Jit.range(3).sumLong(i -> 1 / i)));
        assertFalse(Baseline.isOn());
    }
}
