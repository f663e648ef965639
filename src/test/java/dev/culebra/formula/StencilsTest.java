package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Formula;
import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.backend.Stencil;
import dev.culebra.formula.StencilKind.Action;
import dev.culebra.formula.StencilKind.Source;
import dev.culebra.ir.Target;
import dev.culebra.translate.jdk.MathRoutines;
import dev.culebra.x86.X86Stencils;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The first tier: that it has the bits of tuned code, and where it ends. */
class StencilsTest {
    private static final int FORMULAS = Integer.getInteger("formulas", 25);
    private static final int ROWS = 77;

    private static final List<String> FUNCTIONS =
            Operation.functionNames().stream().sorted().toList();
    private static final List<String> LEAVES =
            List.of("x", "x", "y", "y", "f", "k", "n", "flag", "s", "big", "d", "2", "0.5", "-3");
    private static final List<String> OPERATORS = List.of("+", "-", "*", "/", "%", "<", ">=", "==", "**");

    @Test
    void giveTheBitsOfTunedCode() {
        long first = Long.getLong("formulas.seed", 0);
        for (long seed = first; seed < first + FORMULAS; seed++) {
            Random random = new Random(seed);
            String text = "d = " + term(random, 2).replaceAll("\\bd\\b", "x") + "; " + term(random, 4);
            Map<String, Object> columns = columns(random);
            List<double[]> results = new ArrayList<>();
            Tiers.compiled(text, formula -> {
                results.add(new double[ROWS]);
                formula.evaluate(columns, results.getLast());
            });
            assertArrayEquals(results.get(1), results.get(0), "seed " + seed + ": " + text);
        }
    }

    private static String term(Random random, int depth) {
        if (depth == 0 || random.nextInt(8) == 0) return "(" + LEAVES.get(random.nextInt(LEAVES.size())) + ")";
        int kind = random.nextInt(5);
        if (kind == 0) {
            String test = term(random, depth / 2) + " < " + term(random, 0)
                    + List.of("", " and y", " or x > 1").get(random.nextInt(3));
            return "(" + test + " ? " + term(random, depth - 1) + " : " + term(random, depth - 1) + ")";
        }
        if (kind < 3) {
            return "(" + term(random, depth - 1) + " " + OPERATORS.get(random.nextInt(OPERATORS.size())) + " "
                    + term(random, depth - 1) + ")";
        }
        String name = FUNCTIONS.get(random.nextInt(FUNCTIONS.size()));
        return call(name, Operation.named(name).arity, random, depth);
    }

    private static String call(String name, int arity, Random random, int depth) {
        return IntStream.range(0, arity)
                .mapToObj(_ -> term(random, depth - 1))
                .collect(Collectors.joining(", ", name + "(", ")"));
    }

    /** One column is in order, so that whole trips take one arm of a choice. */
    private static Map<String, Object> columns(Random random) {
        double[] awkward = {0, -0.0, 1, -1, 1e300, Double.NaN, Double.NEGATIVE_INFINITY};
        double[] x = random.doubles(ROWS, -4, 4).sorted().toArray();
        double[] y = new double[ROWS];
        float[] f = new float[ROWS];
        boolean[] flag = new boolean[ROWS];
        for (int i = 0; i < ROWS; i++) {
            y[i] = random.nextBoolean() ? awkward[random.nextInt(awkward.length)] : random.nextGaussian();
            f[i] = random.nextFloat();
            flag[i] = i > 40;
        }
        int[] k = random.ints(ROWS, -5, 6).toArray();
        long[] n = IntStream.range(0, ROWS)
                .mapToLong(i -> random.nextLong() >> (i < 40 ? 50 : random.nextInt(12)))
                .toArray();
        return Map.of("x", x, "y", y, "f", f, "k", k, "n", n, "flag", flag, "s", 1.5, "big", (1L << 60) + 1);
    }

    /** This machine may lack AVX-512, whose stencils are then never run. Making one checks its shape and its holes. */
    @Test
    void canBeMadeOfEveryShortOperationForTheWidestTarget() {
        X86Stencils backend = new X86Stencils(Target.WIDE);
        List<StencilKind> kinds = new ArrayList<>();
        for (Operation operation : Operation.values()) {
            if (operation.compareTo(Operation.NEGATE) < 0 || operation.isLong() || operation == Operation.FIXED_POWER)
                continue;
            long key = StencilKind.key(operation, null, 0);
            for (int k = 0; k < operation.arity; k++) {
                key |= StencilKind.source(k, Source.values()[(operation.ordinal() + 3 * k) % Source.values().length]);
            }
            kinds.add(new StencilKind(key));
        }
        for (ColumnType type : ColumnType.values()) {
            if (type.hasMemory())
                kinds.add(new StencilKind(StencilKind.key(Action.READ, type) | StencilKind.source(0, Source.COLUMN)));
        }
        for (Action action : List.of(Action.WRITE, Action.TEST))
            kinds.add(new StencilKind(
                    StencilKind.key(action, ColumnType.DOUBLES) | StencilKind.source(0, Source.SCRATCH)));
        for (StencilKind kind : kinds) {
            Stencil stencil = backend.compile(StencilLowering.stencil(kind, 8, MathRoutines::get));
            long inMemory = Arrays.stream(kind.sources)
                    .filter(source -> !source.isPassedOn())
                    .count();
            assertTrue(stencil.holes().length >= 2 * inMemory, kind::toString);
        }
    }

    @Test
    void showTheirInstructions() {
        Formula formula = Modes.BEST.formula("a*a - b*b");
        Report report = Jit.observe(
                        () -> formula.evaluate(Map.of("a", new double[9], "b", new double[9]), new double[9]))
                .getFirst();
        assertTrue(report.assembly().contains("multiply(column, column), hole 0 = "), report.assembly());
        assertTrue(report.assembly().contains("vsubpd"), report.assembly());
    }

    @Test
    void takeALongCaseOverLongs() {
        String cases = IntStream.range(0, 1200)
                .mapToObj(k -> " WHEN " + k + " THEN " + 2 * k)
                .collect(Collectors.joining());
        Formula formula = Modes.BEST.formula("CASE id" + cases + " ELSE -1 END");
        double[] out = new double[3];
        Report report = Jit.observe(() -> formula.evaluate(Map.of("id", new long[] {5, 1199, 1L << 60}), out))
                .getFirst();
        assertArrayEquals(new double[] {10, 2398, -1}, out);
        assertTrue(Tiers.isStencils(report), report::toString);
    }

    @Test
    void leaveAFormulaWithTooManyLiveValuesToTunedCode() {
        StringBuilder text = new StringBuilder();
        for (int k = 0; k < 520; k++)
            text.append("d").append(k).append(" = x + ").append(k).append(";");
        String sum = IntStream.range(0, 520).mapToObj(k -> "d" + k).collect(Collectors.joining("+"));
        double[] x = {1};
        Report report = Jit.observe(() -> Modes.BEST.formula(text + sum).evaluate(Map.of("x", x), x))
                .getFirst();
        assertEquals(520 * 521 / 2, x[0]);
        assertTrue(report.isNative());
        assertFalse(Tiers.isStencils(report));
    }

    @Test
    @Timeout(60)
    void areMadeOnAnotherThreadForABackgroundEngine() throws InterruptedException {
        // No other test needs the stencil of this power of a scalar.
        Formula formula = Jit.engine().background().formula("s^13 + x");
        double[] x = new double[1 << 16];
        double[] out = new double[x.length];
        List<String> seen = new ArrayList<>();
        while (!seen.contains("tuned")) {
            Report report = Jit.observe(() -> formula.evaluate(Map.of("s", 0.5, "x", x), out))
                    .getFirst();
            assertEquals(0x1p-13, out[9]);
            String tier = !report.isNative() ? "java" : Tiers.isStencils(report) ? "stencils" : "tuned";
            if (!seen.contains(tier)) seen.add(tier);
            Thread.sleep(report.isNative() ? 1 : 50);
        }
        assertEquals("java", seen.getFirst());
    }

    @Test
    void handSingleRowsOverToAFunction() {
        for (String text : List.of("x > 1 ? log(x) : x^3", "a+b+c+d+f+g+h+i+sin(x)")) {
            Formula formula = Modes.BEST.formula(text);
            double[] row =
                    new Random(1).doubles(formula.variables().size(), 0, 3).toArray();
            double first = formula.evaluate(row);
            List<Report> reports = Jit.observe(() -> {
                for (int k = 0; k < 2100; k++) assertEquals(first, formula.evaluate(row));
            });
            assertEquals(
                    List.of(true, false),
                    reports.stream().map(Tiers::isStencils).toList());
            assertTrue(reports.getLast().isNative());
        }
    }
}
