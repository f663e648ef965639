package dev.culebra.formula;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Formula;
import dev.culebra.Jit;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.function.LongBinaryOperator;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the IR of each operation with its meaning in Java, on every pair of awkward values. */
class OperationsTest {
    private static final double[] AWKWARD = DoubleStream.concat(
                    DoubleStream.of(
                            0, 1e-200, 1e-103, 0.5, 1, 1.5, 2.5, 3, 0x1p29, 0x1p52 - 0.5, 0x1p52 + 1, 6e102, 1e200),
                    DoubleStream.of(Math.nextDown(0.5), Double.MIN_VALUE, Double.MAX_VALUE, 1.0 / 0, Double.NaN))
            .flatMap(x -> DoubleStream.of(x, -x))
            .toArray();

    static Stream<String> functions() {
        return Operation.functionNames().stream().sorted();
    }

    @ParameterizedTest
    @MethodSource("functions")
    void compilesToItsMeaning(String name) {
        Operation operation = Objects.requireNonNull(Operation.named(name));
        String text = name + "(" + String.join(", ", List.of("a", "b", "c").subList(0, operation.arity)) + ")";
        int n = AWKWARD.length;
        int rows = operation.arity == 1 ? n : n * n;
        double[] a = new double[rows];
        double[] b = new double[rows];
        double[] c = new double[rows];
        for (int i = 0; i < rows; i++) {
            a[i] = AWKWARD[i % n];
            b[i] = AWKWARD[i / n];
            c[i] = AWKWARD[(i + 7 * (i / n)) % n];
        }
        double[] out = inEveryCompiledMode(text, Map.of("a", a, "b", b, "c", c), rows);
        // Two implementations that are each within 2.5 ulps of the truth.
        int ulps = operation.isExact() ? 0 : 5;
        for (int i = 0; i < rows; i++) {
            // HotSpot's own pow takes 2^52 - 0.5 for an odd integer.
            double expected =
                    operation == Operation.POW ? StrictMath.pow(a[i], b[i]) : operation.apply(a[i], b[i], c[i]);
            assertNear(expected, out[i], ulps, text + " at " + a[i] + ", " + b[i] + ", " + c[i]);
        }
    }

    @ParameterizedTest
    @ValueSource(doubles = {-2, -1, 0, 0.5, 1, 2, 3, 4, 5, 16, 17})
    void constantPowersKeepTheSpecialCasesOfPow(double n) {
        double[] out = inEveryCompiledMode("a^" + n, Map.of("a", AWKWARD), AWKWARD.length);
        for (int i = 0; i < out.length; i++) assertNear(StrictMath.pow(AWKWARD[i], n), out[i], 1, AWKWARD[i] + "^" + n);
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 4, 7, 16})
    void wholePowersAreRoundedOnce(int n) {
        double[] a = new Random(n).doubles(500, -100, 100).toArray();
        double[] exact = Arrays.stream(a)
                .map(x -> new BigDecimal(x).pow(n).doubleValue())
                .toArray();
        assertArrayEquals(exact, inEveryCompiledMode("a^" + n, Map.of("a", a), a.length));
    }

    @Test
    void scalbRoundsOnceAtEveryScale() {
        Random random = new Random(1);
        double[] scales = IntStream.rangeClosed(-2300, 2300).asDoubleStream().toArray();
        // Each result is near one end of the range, where a second rounding would show.
        double[] a = Arrays.stream(scales)
                .map(n -> Math.scalb(
                        random.nextDouble(-2, 2), Math.clamp((n < 0 ? -1050 : 1022) - (long) n, -1070, 1022)))
                .toArray();
        double[] expected = new double[a.length];
        Arrays.setAll(expected, i -> Math.scalb(a[i], (int) scales[i]));
        assertArrayEquals(expected, inEveryCompiledMode("scalb(a, n)", Map.of("a", a, "n", scales), a.length));
    }

    @Test
    void wholeNumbersDivideAsMathSays() {
        Random random = new Random(2);
        long[] x = LongStream.range(0, 600)
                .map(i -> random.nextLong() >> random.nextInt(11, 62))
                .toArray();
        long[] y = LongStream.range(0, x.length)
                .map(i -> random.nextLong(1, i % 2 == 0 ? 9 : 1L << 40) * (random.nextBoolean() ? 1 : -1))
                .toArray();
        checkDivision("floorDiv(x, y)", x, y, Math::floorDiv);
        checkDivision("floorMod(x, y)", x, y, Math::floorMod);
        checkDivision("IEEEremainder(x, y) + 0", x, y, (p, q) -> (long) Math.IEEEremainder((double) p, (double) q));
    }

    private static void checkDivision(String text, long[] x, long[] y, LongBinaryOperator meaning) {
        double[] expected = new double[x.length];
        Arrays.setAll(expected, i -> (double) meaning.applyAsLong(x[i], y[i]));
        Map<String, double[]> columns = Map.of(
                "x", Arrays.stream(x).asDoubleStream().toArray(),
                "y", Arrays.stream(y).asDoubleStream().toArray());
        assertArrayEquals(expected, inEveryCompiledMode(text, columns, x.length), text);
    }

    /** They must all give the same bits, and so must a single row. */
    private static double[] inEveryCompiledMode(String text, Map<String, double[]> columns, int rows) {
        double[] reference = new double[rows];
        Modes.COMPILED.get(0).formula(text).evaluate(columns, reference);
        for (Engine engine : Modes.COMPILED.subList(1, Modes.COMPILED.size())) {
            Formula formula = engine.formula(text);
            double[] out = new double[rows];
            formula.evaluate(columns, out);
            assertArrayEquals(reference, out, engine.toString());
            Jit.explain(formula); // Puts the tuned loop in place of the stencils.
            formula.evaluate(columns, out);
            assertArrayEquals(reference, out, engine + ", tuned");
            for (int i = 0; i < rows; i++) {
                int row = i;
                double[] values = formula.variables().stream()
                        .mapToDouble(name -> columns.get(name)[row])
                        .toArray();
                assertEquals(reference[i], formula.evaluate(values), engine + ", row " + i);
            }
        }
        return reference;
    }

    private static void assertNear(double expected, double actual, int ulps, String what) {
        if (ulps == 0 || expected == 0 || !Double.isFinite(expected)) assertEquals(expected, actual, what);
        else
            assertTrue(
                    Math.abs(expected - actual) <= ulps * Math.ulp(expected),
                    what + ": " + actual + ", not " + expected);
    }
}
