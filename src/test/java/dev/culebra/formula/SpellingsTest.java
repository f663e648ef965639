package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Formula;
import dev.culebra.FormulaException;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What people bring from spreadsheets, SQL, NumPy and Java, and the hints where it cannot be taken. */
class SpellingsTest {
    private static final List<Engine> ENGINES = List.of(Modes.JAVA, Modes.BEST);

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", textBlock = """
            isnan(x) + 2*ISNAN(nan) + 4*isfinite(x) + 8*isfinite(-inf) + 16*isinf(x/0) => 22
            coalesce(NaN, null, x, 5) + IFNULL(1, x) + coalesce(2) => 6
            TRUE + true() + x*False + (x < Infinity) => 3
            ROUND(2.675, 2) => 2.68
            round(-1.005 * (x - 2), 2) => -1.01
            round(1250 + x - 3, -2) + round(x/7, x) => 1300.429
            round(x, 400) + round(x, -400) + round(2.5, 0.9) => 6
            round(x/0, -2) + round(x/0, 2) => Infinity
            round(x, nan) => NaN
            MOD(-x, 2) + 10*mod(x, -2) + INT(-x/2) => -11
            GREATEST(1, x, 2) - LEAST(x, 1) => 2
            Math.round(0.5 - x) + 10*np.round(x - 0.5) + 100*np.round(0.125, 2) => 30
            Math.max(x, Math.PI) - np.pi + math.sqrt(x + 1) + Math.log(Math.E) => 3
            np.where(np.isnan(np.nan), x, np.inf) => 3
            x = 3 => 1
            x = 3 ? 5 : 6 => 5
            abs(x) = 4 => 0
            =IF(x=3, 1, 0) + (2*x = 6) => 2
            t = x + 1 = 4; t => 1
            (x > 1) & (x < 2) | ~(x == 4) => 1
            x > 1 & x < 2 => 0
            small = x < 5; small & isfinite(x) & true => 1
            CASE WHEN x < 1 THEN 1 WHEN x < 5 THEN 2 WHEN x < 9 THEN 3 ELSE 4 END * 2 => 4
            case x when 1 then 10 when 3 then -30 end => -30
            case when (x > 5) then (1) end => NaN
            end = 2; CASE WHEN x > end THEN x - end ELSE case when x then end end END => 1
            (x BETWEEN 3 AND 4) + (x between 1 and 2 or x not between 1 and 2) => 2
            x + 1 BETWEEN 2*2 AND 5 AND x > 0 => 1
            (x IN (1,2,3)) + (x in (4)) + (x NOT IN (1, 2)) + (NOT x IN (3)) => 2
            (NOT(x + 1) BETWEEN 5 AND 6) + 2*(NOT(x) IN (7, 8)) + 4*(NOT(x) IS NULL) => 7
            nan == nan => 0
            (x IS NULL) + 2*(x is not null) => 2
            """)
    void means(String text, double expected) {
        for (Engine engine : ENGINES)
            assertEquals(expected, engine.formula(text, "x").evaluate(3), text);
    }

    /** Each of these had its value before the words in it meant anything. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "inf * 2",
                "nan + true",
                "case + end",
                "a = case\nwhen = 0\nin = a + when\nin * 2",
                "a = is\nbetween(t) = 2*t\nbetween(a)",
                "a = x\nin(t) = t\nin(a) + a",
                "case(t) = t; then = 3; case(x) + then",
                "sum(t) = 2*t; sum(x)",
                "round(a, b) = a + b; round(x, 3)",
                "null = 2; np * null"
            })
    void keepsANewWordAsAName(String text) {
        Formula formula = Formula.parse(text);
        double[] threes = new double[formula.variables().size()];
        Arrays.fill(threes, 3);
        assertEquals(6, formula.evaluate(threes));
    }

    @Test
    void takesAWordForItsConstantUnlessItIsGivenAValue() {
        Formula formula = Formula.parse("x > 0 ? inf : y");
        assertEquals(Double.POSITIVE_INFINITY, formula.evaluate(1, 2));
        assertEquals(5, formula.evaluate(1, 5, 2));
        double[] out = new double[1];
        formula.evaluate(Map.of("x", 1, "y", 2), out);
        assertEquals(Double.POSITIVE_INFINITY, out[0]);
        formula.evaluate(Map.of("x", 1, "y", 2, "inf", 0.02), out);
        assertEquals(0.02, out[0]);
        assertThrows(FormulaException.class, () -> formula.evaluate(Map.of("x", 1, "y", 2, "Inf", 0.02), out));
        assertThrows(FormulaException.class, () -> Formula.parse("`inf`").evaluate(Map.of(), out));
        assertThrows(FormulaException.class, () -> Formula.parse("inf", "inf").evaluate(Map.of(), out));
        assertThrows(FormulaException.class, () -> Formula.parse("INF", "inf"));

        Formula compared = Formula.parse("x != nan");
        assertEquals(0, compared.evaluate(1, 1));
        String message = assertThrows(FormulaException.class, () -> compared.filter(Map.of("x", 1), 1))
                .getMessage();
        assertTrue(message.contains("isnan(x)"), message);
    }

    @Test
    void comparesWithOneSignWhereNoDefinitionCanBeMeant() {
        assertEquals(1, Formula.parse("status = 1 AND kind = -2").evaluate(1, -2));
        assertEquals(0, Formula.parse("=A1=5").evaluate(4));
        assertEquals(
                1,
                Formula.parse("big = x > 1 and\n x < 9\nCASE\nWHEN big\nTHEN 1\nEND")
                        .evaluate(4));
        assertEquals(1, Formula.parse("x = 1 or x = 2", "x").evaluate(2));
        assertThrows(FormulaException.class, () -> Formula.parse("x = x * 1.1", "x"));
        assertThrows(FormulaException.class, () -> Formula.parse("mean(a, b) = (a + b) / 2"));
        assertThrows(FormulaException.class, () -> Formula.parse("y = x ? 1 : 2"));
        assertThrows(FormulaException.class, () -> Formula.parse("d = x +\ny = 2\nd"));
    }

    @Test
    void roundsTheDecimalThatWasTyped() {
        Random random = new Random(1);
        int rows = 3000;
        double[] x = new double[rows];
        int[] places = random.ints(rows, -6, 12).toArray();
        double[] expected = new double[rows];
        for (int i = 0; i < rows; i++) {
            double tie = BigDecimal.valueOf((random.nextLong() >> random.nextInt(22, 63)) * 10 + 5, places[i] + 1)
                    .doubleValue();
            x[i] = i % 3 == 0 ? tie : i % 3 == 1 ? Math.nextDown(tie) : tie * random.nextDouble();
            expected[i] = Math.copySign(
                    BigDecimal.valueOf(x[i])
                            .setScale(places[i], RoundingMode.HALF_UP)
                            .doubleValue(),
                    x[i]);
        }
        for (Engine engine : ENGINES) {
            double[] out = new double[rows];
            engine.formula("round(x, n)").evaluate(Map.of("x", x, "n", places), out);
            assertArrayEquals(expected, out);
            long[] ids = {1_700_000_000_123_456_500L, -1_700_000_000_123_456_499L};
            engine.formula("round(round(id, 2), -3)").evaluate(Map.of("id", ids), ids);
            assertArrayEquals(new long[] {1_700_000_000_123_457_000L, -1_700_000_000_123_456_000L}, ids);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "asinh, -1, -0.881373587019543",
        "asinh, 1e-300, 1e-300",
        "asinh, -0.0, -0.0",
        "arcsinh, 1.7e308, 710.4199840737881",
        "asinh, -Infinity, -Infinity",
        "acosh, 1, 0",
        "acosh, 2, 1.3169578969248166",
        "acosh, 1e200, 461.2101657793691",
        "acosh, -1e200, NaN",
        "acosh, 0.5, NaN",
        "atanh, 0.5, 0.5493061443340549",
        "atanh, -1, -Infinity",
        "atanh, 1e-20, 1e-20",
        "atanh, 1e17, NaN"
    })
    void hasTheInverseHyperbolics(String name, double x, double expected) {
        for (Engine engine : ENGINES) {
            double actual = engine.formula(name + "(x)").evaluate(x);
            if (expected == 0 || !Double.isFinite(expected)) assertEquals(expected, actual);
            else assertEquals(expected, actual, 2 * Math.ulp(expected));
        }
    }

    @Test
    void takesDeclaredNamesWithDots() {
        assertEquals(
                7,
                Formula.parse("Sepal.Length + a.b.1*np.pi + a", "Sepal.Length", "a", "a.b", "a.b.1", "np.pi")
                        .evaluate(1, 0, 0, 2, 3));
    }

    @Test
    void takesANameInEitherNormalForm() {
        String composed = "dur\u00e9e";
        String decomposed = "dure\u0301e";
        assertEquals(
                6, Formula.parse(decomposed + " + `" + composed + "`", composed).evaluate(3));
        assertEquals(
                List.of(decomposed),
                Formula.parse(decomposed + " =\u0338 " + composed).variables());
        assertEquals(
                1,
                Formula.parse(composed + " - " + decomposed, composed, decomposed)
                        .evaluate(3, 2));
        assertArrayEquals(new int[] {1}, Formula.parse(composed).filter(Map.of(decomposed, new int[] {0, 1}), 2));
    }

    @Test
    void takesAChainOfThousandsOfChoices() {
        StringBuilder text = new StringBuilder();
        for (int k = 0; k < 3000; k++)
            text.append("x <= ")
                    .append(k)
                    .append(" ? ")
                    .append(k)
                    .append(" + x*0 + ")
                    .append(k)
                    .append(" : ");
        for (Engine engine : ENGINES) {
            double[] out = new double[5];
            Formula formula = engine.formula(text + "-1");
            Report report = Jit.observe(() ->
                            formula.evaluate(Map.of("x", new double[] {-5, 0.5, 1234, 2999, 3000}), out))
                    .getFirst();
            assertEquals(engine == Modes.BEST, Tiers.isStencils(report), report::toString);
            assertArrayEquals(new double[] {0, 2, 2468, 5998, -1}, out);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiterString = "=>", quoteCharacter = '"', textBlock = """
            2 * unit-price => `unit-price`
            net price * 2 => `net price`
            x + cost ($) => `cost ($)`
            x mod 3 => mod(a, b)
            if x > 0 then 1 else 2 => if(c, a, b)
            cot(x) => (1/tan(x))
            count(x) => sum(not isnan(x))
            sin^2(x) => sin(x)^2
            atan(1,2) => atan2(y, x)
            1'000 => thousands separator
            log(x, 10) => ln(x) / ln(10)
            flor(x) => did you mean 'floor'
            2 sin(x) => to multiply
            np.sin x => in brackets
            pi(x) => to multiply
            |x| => abs(x)
            x =< 1 => '<='
            CASE WHEN x THEN 1 => no END
            x IN 1 => in brackets
            """)
    void hints(String text, String words) {
        String message = mistake(text);
        assertTrue(message.contains(words), message);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "sinc(x)",
                "erf(x)",
                "median(x)",
                "mround(x, 5)",
                "acot(x)",
                "log100(x)",
                "sqr(x)",
                "np.int(x)",
                "fmax(x, 1)",
                "rand()",
                "5k",
                "1.5f",
                "1e",
                "x LIKE 3",
                "(int) x",
                "x 2",
                "3 4",
                "x2",
                "x as y",
                "10 percent"
            })
    void givesNoHintThatLeadsToAnotherNumber(String text) {
        String message = mistake(text);
        assertFalse(message.contains("did you mean") || message.contains("to multiply"), message);
    }

    @Test
    void namesTheColumnThatNeedsBackquotes() {
        Formula formula = Formula.parse("unit-price");
        String message = assertThrows(FormulaException.class, () -> formula.filter(Map.of("unit-price", 1), 1))
                .getMessage();
        assertTrue(message.contains("`unit-price`"), message);
    }

    private static String mistake(String text) {
        return assertThrows(
                        FormulaException.class,
                        () -> Formula.parse(text, "x", "x1", "unit-price", "net price", "cost ($)"))
                .getMessage();
    }
}
