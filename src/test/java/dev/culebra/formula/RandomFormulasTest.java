package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Formula;
import dev.culebra.FormulaException;
import dev.culebra.Jit;
import dev.culebra.ir.Span;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.DoubleBinaryOperator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.EdgeCasesMode;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tuple;

/** Random trees against their meaning in Java, and random text against the parser. */
class RandomFormulasTest {
    private static final int COMPARISON = 3;
    private static final int PREFIX = 6;
    private static final int ATOM = 7;

    /** A formula in x and y, with no more brackets than precedence needs, and what it should compute. */
    record Term(String text, int level, DoubleBinaryOperator value) {
        String atLeast(int needed) {
            return level >= needed ? text : "(" + text + ")";
        }

        double at(double x, double y) {
            return value.applyAsDouble(x, y);
        }

        @Override
        public String toString() {
            return text;
        }
    }

    private record Infix(String sign, int level, DoubleBinaryOperator meaning) {
        Term join(Term a, Term b) {
            String text = a.atLeast(level == COMPARISON ? level + 1 : level) + " " + sign + " " + b.atLeast(level + 1);
            return new Term(text, level, (x, y) -> meaning.applyAsDouble(a.at(x, y), b.at(x, y)));
        }
    }

    private static final List<Infix> INFIXES = List.of(
            new Infix("or", 1, (a, b) -> a != 0 || b != 0 ? 1 : 0),
            new Infix("&&", 2, (a, b) -> a != 0 && b != 0 ? 1 : 0),
            new Infix("<", COMPARISON, (a, b) -> a < b ? 1 : 0),
            new Infix(">=", COMPARISON, (a, b) -> a >= b ? 1 : 0),
            new Infix("<>", COMPARISON, (a, b) -> a != b ? 1 : 0),
            new Infix("+", 4, (a, b) -> a + b),
            new Infix("-", 4, (a, b) -> a - b),
            new Infix("*", 5, (a, b) -> a * b),
            new Infix("/", 5, (a, b) -> a / b),
            // Exact, yet costly: it makes a choice around it a branch.
            new Infix("%", 5, (a, b) -> a % b));

    private static final String DEFINITIONS = "rest = x % y; pick(c, x) = c > 0 ? x % 3 : rest; ";

    @Provide
    Arbitrary<Term> terms() {
        return Arbitraries.integers()
                .between(1, 4)
                .flatMap(depth -> Arbitraries.randomValue(random -> term(random, depth)));
    }

    private static Term term(Random random, int depth) {
        if (depth == 0) {
            double k = List.of(0.0, 0.1, 1.0, 2.0, 1e300).get(random.nextInt(5));
            return switch (random.nextInt(4)) {
                case 0 -> new Term("x", ATOM, (x, _) -> x);
                case 1 -> new Term("y", ATOM, (_, y) -> y);
                case 2 -> new Term("rest", ATOM, (x, y) -> x % y);
                default -> new Term(String.valueOf(k), ATOM, (_, _) -> k);
            };
        }
        Term a = term(random, depth - 1);
        Term b = term(random, depth - 1);
        Term c = term(random, random.nextInt(depth));
        return switch (random.nextInt(12)) {
            case 0 -> new Term("-" + a.atLeast(PREFIX), PREFIX, (x, y) -> -a.at(x, y));
            case 1 -> new Term("!" + a.atLeast(PREFIX), PREFIX, (x, y) -> a.at(x, y) == 0 ? 1 : 0);
            case 2 -> new Term(a.atLeast(ATOM) + "^2", PREFIX, (x, y) -> Math.pow(a.at(x, y), 2));
            case 3 -> new Term("pick(" + a + ", " + b + ")", ATOM, (x, y) -> a.at(x, y) > 0 ? b.at(x, y) % 3 : x % y);
            case 4, 5 ->
                new Term(c.atLeast(1) + " ? " + a + " : " + b, 0, (x, y) -> (c.at(x, y) != 0 ? a : b).at(x, y));
            default -> INFIXES.get(random.nextInt(INFIXES.size())).join(a, b);
        };
    }

    @Property(tries = 30, seed = "1", edgeCases = EdgeCasesMode.NONE)
    void everyModeComputesWhatTheTreeMeans(@ForAll("terms") Term term, @ForAll long seed) {
        Random random = new Random(seed);
        double[] xs = column(random);
        double[] ys = column(random);
        double[] expected = new double[xs.length];
        Arrays.setAll(expected, i -> term.at(xs[i], ys[i]));
        for (Engine engine : Modes.ALL) {
            Formula formula = engine.formula(DEFINITIONS + term, "x", "y");
            double[] out = new double[xs.length];
            formula.evaluate(Map.of("x", xs, "y", ys), out);
            assertArrayEquals(expected, out, engine.toString());
            Jit.explain(formula); // Puts the tuned loop in place of the stencils.
            double[] tuned = new double[xs.length];
            formula.evaluate(Map.of("x", xs, "y", ys), tuned);
            assertArrayEquals(expected, tuned, engine + ", tuned");
            assertEquals(expected[0], formula.evaluate(xs[0], ys[0]), engine.toString());
        }
    }

    private static double[] column(Random random) {
        double[] awkward = {0, -0.0, 1, -1, Double.NaN, Double.POSITIVE_INFINITY};
        double[] column = new double[43];
        Arrays.setAll(
                column,
                _ -> random.nextInt(4) == 0 ? awkward[random.nextInt(awkward.length)] : random.nextGaussian(0, 5));
        return column;
    }

    @Provide
    Arbitrary<String> noise() {
        String pieces = "x|f|e|1|05|.|1e|(|)|f(|min(|if(|,|;|=|+|-|*|^|%|<|?|:|!| not | and |or| |\n|\r|#|`|f(x)=|t="
                + "|&|~|np.|Math.|inf|case | when | then | end| in | between | is |round(|sum("
                + "|\uFEFF|\uD835|𝛼";
        return Arbitraries.frequencyOf(
                        Tuple.of(20, Arbitraries.of(pieces.split("\\|"))),
                        Tuple.of(1, Arbitraries.strings().ofMaxLength(2)))
                .list()
                .ofMaxSize(12)
                .map(list -> String.join("", list));
    }

    @Property(tries = 10_000, seed = "2")
    void anyTextIsAFormulaOrAMistakeWithAPlace(@ForAll("noise") String text) {
        Formula formula;
        try {
            formula = Modes.JAVA.formula(text);
        } catch (FormulaException e) {
            String[] lines = text.split("\r\n|[\n\r\u0085\u2028\u2029]", -1);
            assertTrue(e.line() >= 1 && e.line() <= lines.length, e.getMessage());
            assertTrue(e.column() >= 1 && e.column() <= lines[e.line() - 1].length() + 1, e.getMessage());
            assertTrue(e.getMessage().endsWith("^"));
            return;
        }
        // A stored formula is read back with its variables declared.
        Formula declared = Modes.JAVA.formula(text, formula.variables().toArray(new String[0]));
        Map<String, Double> row = new HashMap<>();
        for (String name : formula.variables()) row.put(name, row.size() + 0.5);
        double[][] results = new double[2][1];
        formula.evaluate(row, results[0]);
        declared.evaluate(row, results[1]);
        assertArrayEquals(results[0], results[1]);
        assertEquals(text, Span.join(Listings.text(new FormulaText(text, LanguageVersion.CURRENT, null))));
    }
}
