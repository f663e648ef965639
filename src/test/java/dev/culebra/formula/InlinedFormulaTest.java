package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Formula;
import dev.culebra.FormulaException;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** Kernels that call {@link Formula#evaluate(double...)}. */
class InlinedFormulaTest {
    private static final int ROWS = 100;

    private final double[] x = new Random(1).doubles(ROWS, -3, 3).toArray();
    private final double[] y = new Random(2).doubles(ROWS, -3, 3).toArray();

    @Test
    void runInLanesWithTheBitsOfEachFormula() {
        for (String text : List.of("x > 0 ? log(x) : sin(y)^3", "y > x ? x : nan")) {
            Formula formula = Formula.parse(text, "x", "y");
            double[] expected = new double[ROWS];
            formula.evaluate(Map.of("x", x, "y", y), expected);
            double[] out = new double[ROWS];
            Report report = Jit.observe(() ->
                            Modes.BEST.range(ROWS).forEach(i -> out[i] = formula.evaluate(x[i], y[i])))
                    .getFirst();
            assertTrue(report.isNative() && report.lanes() >= 4, report::toString);
            assertArrayEquals(expected, out);
        }
    }

    @Test
    void mayCallSeveralAndPassAnArray() {
        Formula first = Formula.parse("a - b");
        Formula second = Formula.parse("t < 0 ? inf : t");
        double[] row = {5, 2};
        double sum = Modes.BEST.range(ROWS).sumDouble(i -> second.evaluate(first.evaluate(row) + i));
        assertEquals(3 * ROWS + ROWS * (ROWS - 1) / 2, sum);
    }

    @Test
    void throwWhatJavaThrows() {
        Formula formula = Formula.parse("a - b");
        double[][] rows = {{1, 2}, {1, 2, 3}};
        double[] out = new double[2];
        assertThrows(
                FormulaException.class, () -> Modes.BEST.range(2).forEach(i -> out[i] = formula.evaluate(rows[i])));
        assertArrayEquals(new double[] {-1, 0}, out);
        assertThrows(FormulaException.class, () -> Jit.range(ROWS).forEach(i -> x[i] = formula.evaluate(y[i])));
    }

    @Test
    void mayChooseAmongFormulas() {
        Formula[] formulas = {Formula.parse("x + 1"), Formula.parse("x * 2")};
        double[] out = new double[ROWS];
        Jit.range(ROWS).forEach(i -> out[i] = formulas[i % 2].evaluate(x[i]));
        for (int i = 0; i < ROWS; i++) assertEquals(i % 2 == 0 ? x[i] + 1 : x[i] * 2, out[i]);
    }
}
