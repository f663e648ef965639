package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.Engine;
import dev.culebra.Formula;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What formulas mean, in every mode, for one row and for columns. */
class LanguageTest {
    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            1 + 2*x => 7
            10 - x - 2 => 5
            24 / x / 2 => 4
            1/2 => 0.5
            -x^2 => -9
            2^x^2 => 512
            2**x**2 => 512
            2^-1 => 0.5
            2^-x*8 => 1
            -7 % x => -1
            7 % -x => 1
            x - -x => 6
            +x => 3
            x / 10 => 0.3
            pow(2, -70) => 8.470329472543003E-22
            (-x)^3 => -27
            (x < 4) + (x <= 3) + (x > 3) => 2
            (x == 3) + (x != 3) + (x <> 4) => 2
            (x >= 3) * 5 => 5
            x + 1 > 2*x - 3 => 1
            x > 2 and x < 3 or x == 3 => 1
            x == 3 || x > 2 && x < 3 => 1
            x AND 0 Or NOT 0 => 1
            not x > 5 => 1
            not (x - 3) > -1 => 0
            !x + 1 => 1
            NOT(x - 3) * 5 => 5
            AND(x, 2, 0) + OR(0, 0, x) => 1
            and(x) => 1
            0/0 ? 1 : 2 => 1
            x > 5 ? 1 : x > 2 ? 2 : 3 => 2
            x ? x - 3 ? 1 : 2 : 3 => 2
            if(x > 2, 10, 20) + WHERE(0, 1, 2) => 12
            x > 0 ? log(x - 2) : sin(x) => 0
            min(5, x, 4) + max(3) + MAX(1, 2) => 8
            max(x, 0/0) => NaN
            round(x - 0.5) => 3
            round(0.5 - x) => -3
            round(0.49999999999999994) => 0
            rint(x - 0.5) => 2
            trunc(-x/2) => -1
            floor(-x/2) + Ceil(x/2) => 0
            sign(-x) + signum(0) => -1
            copySign(x, -1) => -3
            clamp(x, 0, 2) => 2
            log2(2^29 * (x - 2)) => 29
            ln(e) + log10(x + 97) => 3
            degrees(PI()) + arcsin(x - 3) => 180
            hypot(x, 4) => 5
            floorDiv(-7, x) => -3
            floorMod(-7, x) => 2
            floorMod(6, -x) => 0
            floorDiv(1, 0.1 * (x - 2)) => 9
            IEEEremainder(5, x) => -1
            scalb(x, 2.9) + getExponent(x) => 13
            (nextUp(x) - nextAfter(x, 0)) / ulp(x) => 2
            π => 3.141592653589793
            .5 + 5. + 1E3 + 25e-1 => 1008
            =2 × x − 6 ÷ x => 4
            x ≤ 3 and x ≥ 3 and x ≠ 2 => 1
            1e−1 · x => 0.30000000000000004
            `x` * 2 # twice => 6
            d = x*x; f(s) = s*d + x; f(1) - f(-1); => 18
            f(x) = x + 1; f(f(x*2)) => 8
            first(a, b) = a; seven() = 7; first(seven(), x) => 7
            sqrt(t) = -t; sqrt(x) + SQRT(4) => -1
            e = 2; e*x => 6
            """)
    void means(String text, double expected) {
        assertValue(expected, text);
    }

    @Test
    void takesTextAsItIsPasted() {
        assertValue(7, "\uFEFF= 1\u00A0+\u202F2\u200B*\tx\r\n");
        assertValue(10, "# a comment\r\n\r\nd = x*x # another\rd + 1");
    }

    @Test
    void endsADefinitionOnlyWhereALineCanEnd() {
        assertValue(-6, "t = 2*x\n-t");
        assertValue(7, "t = 2*x +\n 1\nt");
        assertValue(5, "t = (2*x\n - 1)\nt");
        assertValue(12, "t = 2*x\n * 2\nt");
        assertValue(1, "t = x > 2\n and x < 4\nt");
        assertValue(0, "t = x\nand(t, 0)");
        assertValue(2, "t = x > 5\n ? 1\n : 2\nt");
        assertValue(4, "t = x\n(t + 1)");
        assertValue(2, "x\n - 1");
    }

    @Test
    void listsVariablesInOrderOfFirstUse() {
        Formula formula = Formula.parse("f(s) = s*θ₁; d = `net price` + 体重; a + f(d) + e + θ₁ + `a``b`");
        assertEquals(List.of("θ₁", "net price", "体重", "a", "a`b"), formula.variables());
    }

    @Test
    void keepsVariablesFunctionsAndConstantsApart() {
        assertEquals(1, Formula.parse("exp(exp)").evaluate(0));
        assertEquals(8, Formula.parse("e + pi", "pi", "e").evaluate(3, 5));
        assertEquals(5, Formula.parse("`e` + `and` + E").evaluate(1, 2, 2));
    }

    @Test
    void ignoresTheLocale() {
        Locale before = Locale.getDefault();
        try {
            for (String tag : List.of("fr-FR", "tr-TR")) {
                Locale.setDefault(Locale.forLanguageTag(tag));
                assertValue(2, "max(1.5, 2) + SIN(x - 3)");
            }
        } finally {
            Locale.setDefault(before);
        }
    }

    private static void assertValue(double expected, String text) {
        for (Engine engine : Modes.ALL) {
            Formula formula = engine.formula(text, "x");
            assertEquals(expected, formula.evaluate(3), engine + ", one row");
            double[] column = new double[37];
            Arrays.fill(column, 3);
            formula.evaluate(Map.of("x", column), column);
            for (double value : column) assertEquals(expected, value, engine + ", columns");
        }
    }
}
