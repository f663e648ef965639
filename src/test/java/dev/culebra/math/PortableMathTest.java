package dev.culebra.math;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.math.Routine.Point;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.util.SplittableRandom;
import java.util.stream.DoubleStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PortableMathTest {
    /** Special values, and the arguments around which a routine changes its method, with both signs. */
    static final double[] EDGES = DoubleStream.concat(
                    DoubleStream.of(Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, Double.NaN),
                    DoubleStream.of(
                            0x1p-900,
                            0x1p-450,
                            0x1p-54,
                            0x1p-27,
                            0.25,
                            0.5,
                            1,
                            Math.PI / 2,
                            2,
                            3,
                            3.25,
                            20,
                            40,
                            708,
                            709.782712893384,
                            710.4758600739439,
                            745.1332191019411,
                            748,
                            1074,
                            0x1p24,
                            0x1p52,
                            0x1p53,
                            0x1p63,
                            1e30,
                            0x1p500))
            .flatMap(x -> DoubleStream.of(Math.nextDown(x), x, Math.nextUp(x)))
            .flatMap(x -> DoubleStream.of(x, -x))
            .toArray();

    private final SplittableRandom random = new SplittableRandom(754);

    @ParameterizedTest
    @EnumSource
    void staysWithinItsErrorAndNeverReverses(Routine routine) {
        Accuracy accuracy = new Accuracy(routine, routine.ours).measure(10_000);
        assertTrue(accuracy.worstError < routine.allowed, accuracy.worstError + " ulps at " + accuracy.worstPoint);
        if (routine.mustBeMonotonic()) assertEquals(0, accuracy.reversals, "at " + accuracy.lastReversal);
    }

    /** StrictMath shares nothing with the reference, so each checks the other. */
    @ParameterizedTest
    @EnumSource
    void referenceAgreesWithStrictMath(Routine routine) {
        Accuracy accuracy = new Accuracy(routine, routine.strict);
        for (int i = 0; i < 2000; i++) accuracy.measureError(routine.sample(random));
        assertTrue(accuracy.worstError < routine.allowed + 1, accuracy.worstError + " ulps at " + accuracy.worstPoint);
    }

    @Test
    void measurementNoticesAnErrorInTheLastBit() {
        Accuracy accuracy = new Accuracy(Routine.LOG, (a, b) -> Doubles.fromBits(Doubles.bits(StrictMath.log(a)) ^ 1));
        accuracy.measure(1000);
        assertTrue(accuracy.worstError > 1.4);
        assertTrue(accuracy.reversals > 0);
    }

    @ParameterizedTest
    @EnumSource
    void keepsEverySpecialCase(Routine routine) {
        for (double a : EDGES) {
            for (double b : routine.isBinary() ? EDGES : new double[] {1}) {
                double expected = routine.strict.applyAsDouble(a, b);
                double actual = routine.ours.applyAsDouble(a, b);
                String where = "at " + a + ", " + b;
                if (isSpecial(a) || isSpecial(b) || isSpecial(expected)) assertEquals(expected, actual, where);
                else assertTrue(routine.exact.apply(a, b).errorOf(actual) < routine.allowed, where);
            }
        }
    }

    private static boolean isSpecial(double x) {
        return x == 0 || !Double.isFinite(x);
    }

    @Test
    void log10OfAPowerOfTenIsExact() {
        for (int n = -307; n <= 308; n++) assertEquals(n, PortableMath.log10(Double.parseDouble("1e" + n)));
    }

    @Test
    void powerThatIsADoubleIsExact() {
        for (int base = -2000; base <= 2000; base++) {
            for (int n = 0; n < 1100; n++) {
                BigInteger power = BigInteger.valueOf(base).pow(n);
                if (power.bitLength() - power.getLowestSetBit() > 53) break;
                assertEquals(power.doubleValue(), PortableMath.pow(base, n), base + "^" + n);
            }
        }
        for (int n = -1080; n < 0; n++) assertEquals(Math.scalb(1.0, n), PortableMath.pow(2, n));
        for (int i = 0; i < 100_000; i++) {
            double x = Routine.anyDouble(random);
            assertEquals(x, PortableMath.pow(x, 1));
            assertEquals(x * x, PortableMath.pow(x, 2));
        }
    }

    @Test
    void rootThatIsADoubleIsExact() {
        for (double n = 1; n < 100_000; n++) {
            assertEquals(-n, PortableMath.cbrt(-n * n * n));
            assertEquals(n, PortableMath.pow(n * n, 0.5));
            assertEquals(5 * n, PortableMath.hypot(3 * n, -4 * n));
        }
    }

    @Test
    void powerDoesNotReverseAtTheSquare() {
        Accuracy accuracy = new Accuracy(Routine.POW, Routine.POW.ours);
        for (int i = 0; i < 50_000; i++) accuracy.checkNeighbours(new Point(random.nextDouble(0.95, 1.05), 2));
        assertEquals(0, accuracy.reversals, "at " + accuracy.lastReversal);
    }

    @Test
    void limitsAreReachedAndNeverPassed() {
        for (int i = 0; i < 100_000; i++) {
            double x = random.nextDouble(15, 45);
            if (x > 19.0616) assertEquals(1, PortableMath.tanh(x));
            assertTrue(PortableMath.tanh(x) <= 1 && PortableMath.expm1(-x) >= -1, "at " + x);
            if (x > 37.43) assertEquals(-1, PortableMath.expm1(-x));
            assertTrue(PortableMath.cosh(Routine.magnitude(random, -60, -20)) >= 1);
        }
    }

    /** The reduction cancels most where the result is smallest, so every such place below its limit is tried. */
    @Test
    void reducesAnglesNextToAMultipleOfHalfPi() {
        Accuracy accuracy = new Accuracy(Routine.TAN, Routine.TAN.ours);
        Wide halfPi = Wide.of(Precise.PI).times(0.5);
        for (int k = 1; k < Trigonometric.HUGE; k++) {
            Wide multiple = halfPi.times(k);
            if (Math.abs(multiple.low()) < 0x1p-44) accuracy.measureError(new Point(multiple.high(), 0));
        }
        accuracy.measureError(new Point(6381956970095103L * 0x1p797, 0)); // the nearest of all doubles
        assertTrue(accuracy.worstError < 0.75, accuracy.worstError + " ulps at " + accuracy.worstPoint);
    }

    @Test
    void remainderIsExact() {
        for (double x : EDGES) {
            for (double y : EDGES) assertRemainder(x, y);
        }
        for (int i = 0; i < 100_000; i++) {
            double y = Routine.anyDouble(random);
            assertRemainder(Routine.anyDouble(random), y);
            assertRemainder(y * Routine.magnitude(random, -2, 60), y);
            assertRemainder(y * Math.rint(Routine.magnitude(random, 0, 56)), y);
            assertRemainder(Routine.magnitude(random, -150, 128), Routine.magnitude(random, -150, 128));
        }
    }

    private static void assertRemainder(double x, double y) {
        assertEquals(x % y, PortableMath.remainder(x, y), () -> x + " % " + y);
        assertEquals((float) x % (float) y, PortableMath.remainder((float) x, (float) y), () -> x + "f % " + y + "f");
    }

    @Test
    void coefficientsAreWhatTheToolWrites() throws IOException {
        assertEquals(withoutLayout(CoefficientTool.source()), withoutLayout(Files.readString(CoefficientTool.OUTPUT)));
    }

    private static String withoutLayout(String source) {
        return source.replaceAll("\\s+", "");
    }
}
