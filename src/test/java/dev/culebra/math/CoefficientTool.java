package dev.culebra.math;

import static dev.culebra.math.Precise.DIGITS;
import static dev.culebra.math.Precise.LN10;
import static dev.culebra.math.Precise.LN2;
import static dev.culebra.math.Precise.PI;
import static dev.culebra.math.Precise.inverseFactorial;
import static dev.culebra.math.Precise.of;
import static dev.culebra.math.Precise.ratio;
import static java.math.BigDecimal.ONE;
import static java.math.BigDecimal.TWO;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** Derives every constant, table and polynomial of the package, and writes {@code Coefficients.java}. */
public final class CoefficientTool {
    static final Path OUTPUT = Path.of("src/main/java/dev/culebra/math/Coefficients.java");

    /** A multiple of 2^-43 below 1024 is a double, so sums of high parts are exact. */
    private static final int LOG_HIGH_BITS = 43;

    private static final BigDecimal HALF_PI = PI.divide(TWO);
    private static final BigDecimal LN_STEP = LN2.divide(of(16));

    private final StringBuilder text = new StringBuilder();

    private CoefficientTool() {}

    /** Run from the project's root. */
    public static void main(String[] args) throws IOException {
        Files.writeString(OUTPUT, source());
    }

    static String source() {
        CoefficientTool tool = new CoefficientTool();
        tool.exponential();
        tool.logarithm();
        tool.trigonometric();
        tool.inverseTrigonometric();
        tool.cubeRoot();
        return """
                package dev.culebra.math;

                /** Written by {@code CoefficientTool}: change that, and run it again. */
                final class Coefficients {
                %s    private Coefficients() {}
                }
                """.formatted(tool.text);
    }

    private void exponential() {
        constant("STEPS_PER_LN", "16 / ln 2", ONE.divide(LN_STEP, DIGITS));
        split("LN_STEP", "ln(2) / 16", LN_STEP, truncate(LN_STEP, LOG_HIGH_BITS));
        IntFunction<BigDecimal> scale = j -> Precise.exp(LN_STEP.multiply(of(j)));
        longs("EXP_SCALE", "The bits of 2^(j/16), less j shifted left by 48", 16, j -> {
            return Doubles.bits(scale.apply(j).doubleValue()) - ((long) j << 48);
        });
        table("EXP_SCALE_ERROR", "The logarithm of 2^(j/16) over its rounded value", j -> {
            return upperWord(Precise.log(scale.apply(j).divide(nearest(scale.apply(j)), DIGITS)));
        });
        double reach = LN_STEP.doubleValue() / 2 * 1.0001;
        IntFunction<BigDecimal> series = n -> inverseFactorial(n + 2);
        polynomial("EXP", "e^r = 1 + r + r^2 P(r)", Remez.fit(4, -reach, reach, series, r -> r * r));
        polynomial("EXPM1", "e^r - 1 = r + r^2 P(r)", Remez.fit(5, -reach, reach, series, Math::abs));
    }

    private void logarithm() {
        table("LOG_RECIPROCAL", "For each step, a short c near the reciprocal of its middle", j -> of(reciprocal(j)));
        logTables("LOG", "ln", ONE);
        BigDecimal log10e = ONE.divide(LN10, DIGITS);
        BigDecimal log10Step = LN_STEP.multiply(log10e);
        split("LOG10_E", "log10(e)", log10e, nearest(log10e));
        split("LOG10_STEP", "log10(2) / 16", log10Step, truncate(log10Step, LOG_HIGH_BITS));
        logTables("LOG10", "log10", log10e);

        double reach = IntStream.range(0, 16)
                .mapToDouble(j -> reach(j, reciprocal(j)))
                .max()
                .orElseThrow();
        IntFunction<BigDecimal> log = n -> ratio(-alternate(n), n + 2);
        polynomial("LOG", "ln(1 + r) = r + r^2 P(r)", Remez.fit(7, -reach, reach, log, Math::abs));
        double s = reach / (1 - reach / 2);
        IntFunction<BigDecimal> atanh = n -> ratio(1, Math.scalb(2.0 * n + 3, 2 * n + 2));
        polynomial("POW_LOG", "2 atanh(s/2) = s + s^3 P(s^2)", Remez.fit(3, 0, s * s, atanh, z -> z));
    }

    private void logTables(String name, String function, BigDecimal factor) {
        BigDecimal step = LN_STEP.multiply(factor);
        BigDecimal stepHigh = truncate(step, LOG_HIGH_BITS);
        IntFunction<BigDecimal> log =
                j -> Precise.log(of(reciprocal(j))).multiply(factor).negate();
        IntFunction<BigDecimal> high =
                j -> truncate(log.apply(j), LOG_HIGH_BITS).subtract(stepHigh.multiply(of(j)));
        table(name + "_HIGH", "%s(1/c) - j %<s(2) / 16: the high parts".formatted(function), high);
        table(
                name + "_LOW",
                "The low parts",
                j -> log.apply(j).subtract(step.multiply(of(j)).add(high.apply(j))));
    }

    /** The multiple of 1/64 that leaves the smallest remainders in step j, of those that leave them exact. */
    private static double reciprocal(int j) {
        if (j == 0) return 1;
        double best = 1;
        for (int numerator = 32; numerator < 64; numerator++) {
            double c = numerator / 64.0;
            boolean exact = reach(j, c) <= Integer.lowestOneBit(numerator) / 32.0;
            if (exact && reach(j, c) < reach(j, best)) best = c;
        }
        return best;
    }

    private static double reach(int j, double reciprocal) {
        long start = Doubles.ONE - Logarithm.STEP_OFFSET + ((long) j << 48);
        return Math.max(
                1 - Doubles.fromBits(start) * reciprocal, Doubles.fromBits(start + (1L << 48)) * reciprocal - 1);
    }

    private void trigonometric() {
        constant("TWO_OVER_PI", "2 / pi", ONE.divide(HALF_PI, DIGITS));
        split("HALF_PI", "pi / 2", HALF_PI, nearest(HALF_PI));
        BigDecimal low = HALF_PI.subtract(nearest(HALF_PI));
        BigDecimal second = truncate(low, 53 + 53 - Math.getExponent(Trigonometric.HUGE));
        constant("HALF_PI_SECOND", "The leading bits of the low part", second);
        constant("HALF_PI_THIRD", "The rest of the low part", low.subtract(second));
        BigInteger bits = TWO.pow(31 * 64).divideToIntegralValue(HALF_PI).toBigInteger();
        longs("TWO_OVER_PI_BITS", "2 / pi, with the binary point after the first word", 32, j -> {
            return bits.shiftRight(64 * (31 - j)).longValue();
        });

        double reach = Math.PI * Math.PI / 16 * 1.0001;
        IntFunction<BigDecimal> sin = n -> inverseFactorial(2 * n + 3).multiply(of(alternate(n)));
        IntFunction<BigDecimal> cos = n -> inverseFactorial(2 * n + 4).multiply(of(alternate(n)));
        polynomial("SIN", "sin r = r - r^3 P(r^2)", Remez.fit(5, 0, reach, sin, z -> z));
        polynomial("COS", "cos r = 1 - r^2/2 + r^4 P(r^2)", Remez.fit(5, 0, reach, cos, z -> z * z));
    }

    private void inverseTrigonometric() {
        IntFunction<BigDecimal> asin = n -> binomial(-1, 2, n + 1).abs().divide(of(2 * n + 3), DIGITS);
        polynomial("ASIN", "asin t = t + t^3 P(t^2)", Remez.fit(12, 0, 0.25, asin, z -> z));

        // Multiples of 2^-51 can be taken from pi exactly.
        IntFunction<BigDecimal> high = j -> truncate(nodeAngle(j), 51);
        table("ATAN_HIGH", "The arc tangent of each node: the high parts", high);
        table("ATAN_LOW", "The low parts", j -> upperWord(nodeAngle(j).subtract(high.apply(j))));
        double reach = 1 / (InverseTrigonometric.LAST_NODE - 0.25);
        IntFunction<BigDecimal> atan = n -> ratio(-alternate(n), 2 * n + 3);
        polynomial("ATAN", "atan t = t + t^3 P(t^2)", Remez.fit(8, 0, reach * reach, atan, z -> z));
    }

    /** The angle of the node whose exponent and two fraction bits end in j. */
    private static BigDecimal nodeAngle(int j) {
        long first = Doubles.bits(InverseTrigonometric.FIRST_NODE) >>> 50;
        double node = Doubles.fromBits((first + ((j - first) & 15)) << 50);
        if (node == InverseTrigonometric.FIRST_NODE) return BigDecimal.ZERO;
        return node == InverseTrigonometric.LAST_NODE ? HALF_PI : Precise.atan(of(node));
    }

    private void cubeRoot() {
        IntFunction<BigDecimal> series = n -> binomial(-1, 3, n + 1);
        polynomial("CBRT", "(1 + d)^(-1/3) = 1 + d P(d)", Remez.fit(5, -0.102, 0.106, series, Math::abs));
    }

    /** The coefficient of x^n in (1 + x)^(top / bottom). */
    private static BigDecimal binomial(int top, int bottom, int n) {
        BigDecimal product = ONE;
        for (int i = 0; i < n; i++) product = product.multiply(ratio(top - i * bottom, (i + 1) * bottom), DIGITS);
        return product;
    }

    private static int alternate(int n) {
        return n % 2 == 0 ? 1 : -1;
    }

    private static BigDecimal nearest(BigDecimal x) {
        return of(x.doubleValue());
    }

    /** Rounds to 21 bits. AVX2 looks a table up in half the time if its entries' lower words are zero. */
    private static BigDecimal upperWord(BigDecimal x) {
        return of(Doubles.fromBits((Doubles.bits(x.doubleValue()) + (1L << 31)) & -1L << 32));
    }

    /** Rounds down to a multiple of 2^-bits. */
    private static BigDecimal truncate(BigDecimal x, int bits) {
        return x.multiply(TWO.pow(bits)).setScale(0, RoundingMode.FLOOR).divide(TWO.pow(bits));
    }

    private void split(String name, String meaning, BigDecimal value, BigDecimal high) {
        constant(name + "_HIGH", meaning + ": the high part", high);
        constant(name + "_LOW", "The low part", value.subtract(high));
    }

    private void constant(String name, String meaning, BigDecimal value) {
        field("double", name, meaning, Double.toHexString(value.doubleValue()));
    }

    private void table(String name, String meaning, IntFunction<BigDecimal> entry) {
        doubles(
                name,
                meaning,
                IntStream.range(0, 16)
                        .mapToObj(entry)
                        .map(BigDecimal::doubleValue)
                        .toList());
    }

    private void polynomial(String name, String meaning, Remez.Fit fit) {
        int bits = -Math.getExponent(fit.error()) - 1;
        doubles(name, "P in " + meaning + ", to " + bits + " bits", fit.coefficients());
    }

    private void doubles(String name, String meaning, List<Double> values) {
        array(
                "double[]",
                name,
                meaning,
                values.stream().map(Double::toHexString).toList());
    }

    private void longs(String name, String meaning, int length, IntFunction<Long> entry) {
        array(
                "long[]",
                name,
                meaning,
                IntStream.range(0, length)
                        .mapToObj(entry)
                        .map("0x%016xL"::formatted)
                        .toList());
    }

    private void array(String type, String name, String meaning, List<String> values) {
        StringBuilder rows = new StringBuilder("{\n");
        for (int i = 0; i < values.size(); i += 4) {
            rows.append("        ").append(String.join(", ", values.subList(i, Math.min(i + 4, values.size()))));
            rows.append(",\n");
        }
        field(type, name, meaning, rows + "    }");
    }

    private void field(String type, String name, String meaning, String value) {
        text.append("    /** %s. */\n    static final %s %s = %s;\n\n".formatted(meaning, type, name, value));
    }
}
