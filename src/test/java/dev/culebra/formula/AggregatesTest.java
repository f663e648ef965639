package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Formula;
import dev.culebra.FormulaException;
import dev.culebra.Jit;
import dev.culebra.range.RangeLoops;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AggregatesTest {
    private static final Map<String, Object> TABLE =
            Map.of("x", new double[] {1, 2, 6}, "k", new int[] {3, -4, 7}, "s", 2);

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            x - mean(x) => -2 -1 3
            x / max(x) * 6 => 1 2 6
            k - MIN(k) + sum(s) + sum(1) => 16 9 20
            max(x, k) + min(x, k, 0) => 3 -2 7
            sum(x, k) + avg(x, k, 2) * 3 => 10 -2 28
            greatest(x) + least(k, 0) => 1 -2 6
            mean((x - mean(x))^2) * 3 => 14 14 14
            share(t) = t / sum(t); 18 * (share(x) + share(k)) => 11 -8 33
            x > mean(x) ? sum(x > 1 ? k : 0) : np.max(k) => 7 7 3
            max(x > 1 ? nan : x) => NaN NaN NaN
            """)
    void runOverTheRows(String text, String rows) {
        double[] expected =
                Arrays.stream(rows.split(" ")).mapToDouble(Double::parseDouble).toArray();
        for (Engine engine : List.of(Modes.JAVA, Modes.BEST)) {
            double[] out = new double[3];
            engine.formula(text).evaluate(TABLE, out);
            assertArrayEquals(expected, out, 1e-14);
        }
    }

    @Test
    void sumInTheOrderOfSumDouble() {
        Random random = new Random(1);
        double[] x = random.doubles(70_003, -1, 1)
                .map(v -> Math.scalb(v, random.nextInt(40)))
                .toArray();
        Tiers.each("sum(x * 3)", formula -> {
            for (int rows : new int[] {0, 1, 33, 4096, 4097, x.length}) {
                double expected = RangeLoops.sumDouble(0, rows, 0, i -> x[i] * 3);
                assertEquals(expected, formula.aggregate(Map.of("x", x), rows));
            }
            assertEquals(
                    formula.aggregate(Map.of("x", x), 9000), formula.parallel().aggregate(Map.of("x", x), 9000));
        });
        Formula heavy = Modes.BEST.formula("sum(sin(x)) / sum(x)");
        assertEquals(heavy.aggregate(Map.of("x", x), x.length), heavy.parallel().aggregate(Map.of("x", x), x.length));
    }

    @Test
    void findExtremesAsMathDoes() {
        double[] x = new double[5000];
        x[4500] = -0.0;
        x[4999] = Double.NaN;
        Tiers.each("min(x)", formula -> {
            assertEquals(Double.POSITIVE_INFINITY, formula.aggregate(Map.of("x", x), 0));
            assertEquals(0.0, formula.aggregate(Map.of("x", x), 4500));
            assertEquals(-0.0, formula.aggregate(Map.of("x", x), 4999));
            assertEquals(Double.NaN, formula.aggregate(Map.of("x", x), 5000));
        });
        Formula tuned = Modes.BEST.formula("max(x * 2)");
        assertTrue(Jit.explain(tuned).lanes() >= 4);
        assertEquals(12, tuned.aggregate(TABLE, 3));
    }

    @Test
    void keepTheExtremesOfLongsExact() {
        long[] t = new long[9000];
        Arrays.setAll(t, i -> 1_800_000_000_000_000_001L + (i + 5000) % t.length);
        for (Engine engine : List.of(Modes.JAVA, Modes.BEST)) {
            long[] out = new long[t.length];
            engine.formula("t - min(t)").evaluate(Map.of("t", t), out);
            for (int i = 0; i < t.length; i++) assertEquals((i + 5000) % t.length, out[i]);
            assertArrayEquals(new int[] {3999}, engine.formula("t == max(t)").filter(Map.of("t", t), t.length));
            assertEquals(8999, engine.formula("max(t) - min(t)").aggregate(Map.of("t", t), t.length));
        }
    }

    @Test
    void areComputedBeforeTheirColumnIsOverwritten() {
        double[] x = {1, 2, 6};
        Modes.BEST.formula("x - mean(x)").evaluate(Map.of("x", x), x);
        assertArrayEquals(new double[] {-2, -1, 3}, x);
    }

    @Test
    void refuseACallThatCannotGiveWhatTheyMean() {
        Formula centred = Formula.parse("s * x - mean(x)");
        FormulaException perRow = assertThrows(FormulaException.class, () -> centred.aggregate(TABLE, 3));
        assertTrue(perRow.getMessage().contains("uses 'x' outside"), perRow.getMessage());
        FormulaException oneRow = assertThrows(FormulaException.class, () -> centred.evaluate(1, 2));
        assertEquals(9, oneRow.column());
        assertEquals(18, Formula.parse("s * sum(x)").aggregate(TABLE, 3));
        assertThrows(FormulaException.class, () -> Formula.parse("sum(x)").aggregate(TABLE, 4));
    }
}
