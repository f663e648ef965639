package dev.culebra.vector;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.Report;
import java.io.Serializable;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleBinaryOperator;
import java.util.function.ToDoubleFunction;
import org.junit.jupiter.api.Test;

/** What {@code fastMath()} lets the compiler do, and what it must still keep. */
class FastMathTest {
    private interface Sum<T> extends ToDoubleFunction<T>, Serializable {}

    private interface Binary extends DoubleBinaryOperator, Serializable {}

    private static final Engine FAST = Jit.engine().strict().fastMath();

    private static final List<Sum<double[]>> SUMS = List.of(
            x -> {
                double sum = -0.0;
                for (double v : x) sum += v;
                return sum;
            },
            x -> {
                double sum = 3;
                for (int i = x.length - 1; i > 0; i--) if (x[i] != 2) sum -= x[i] * x[i - 1];
                return sum;
            },
            x -> {
                float sum = 0;
                for (double v : x) sum = (float) (sum + v * 0.5);
                return sum;
            },
            x -> {
                double[] totals = new double[x.length + 1];
                for (double v : x) totals[x.length] += v * v;
                return totals[x.length];
            },
            x -> {
                double sum = 0;
                for (int i = 0; i < x.length - 2; i += 3)
                    sum += x[i] * x[i] + x[i + 1] * x[i + 1] + x[i + 2] * x[i + 2];
                return sum;
            },
            x -> {
                double even = 1;
                double odd = 2;
                for (int i = 0; i < x.length - 1; i += 2) {
                    even += x[i] * 3;
                    odd += x[i + 1] * 5;
                }
                return even / odd;
            });

    /** Whole numbers add up exactly in any order. */
    @Test
    void sumsRunInLanesAndKeepTheirSpecialValues() {
        for (Sum<double[]> sum : SUMS) {
            Sum<double[]> compiled = FAST.wrap(sum);
            for (int n : new int[] {0, 5, 37, 200}) {
                double[] x =
                        new SplittableRandom(n).ints(n, -9, 9).asDoubleStream().toArray();
                assertEquals(sum.applyAsDouble(x), compiled.applyAsDouble(x));
                for (double special : new double[] {Double.POSITIVE_INFINITY, Double.NaN}) {
                    if (n > 0) x[n / 2] = special;
                    assertEquals(sum.applyAsDouble(x), compiled.applyAsDouble(x));
                }
                Arrays.fill(x, -0.0);
                assertEquals(sum.applyAsDouble(x), compiled.applyAsDouble(x));
            }
            Report report = Jit.explain(compiled);
            assertTrue(report.isNative() && report.lanes() > 1, report::toString);
        }
    }

    @Test
    void bitsDoNotDependOnAddresses() {
        Sum<MemorySegment> plain = s -> {
            float sum = 0;
            for (int i = 0; i < 3000; i++) sum += s.getAtIndex(JAVA_FLOAT, i);
            return sum;
        };
        Sum<MemorySegment> compiled = FAST.wrap(plain);
        float[] values = new float[3000];
        SplittableRandom random = new SplittableRandom(1);
        for (int i = 0; i < values.length; i++) values[i] = random.nextFloat(-1, 1);
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment room = arena.allocate(16_384, 64);
            double first = compiled.applyAsDouble(room.copyFrom(MemorySegment.ofArray(values)));
            assertNotEquals(plain.applyAsDouble(room), first);
            for (int offset = 4; offset < 64; offset += 4) {
                assertEquals(
                        first, compiled.applyAsDouble(room.asSlice(offset).copyFrom(MemorySegment.ofArray(values))));
            }
        }
    }

    @Test
    void productsAreFusedOnlyOnRequest() {
        Binary line = (a, b) -> a * a - b;
        assertEquals(Math.fma(0.1, 0.1, -0.01), FAST.wrap(line).applyAsDouble(0.1, 0.01));
        assertEquals(0.1 * 0.1 - 0.01, Jit.engine().strict().wrap(line).applyAsDouble(0.1, 0.01));
    }

    @Test
    void exactMethodsAndCancellationsKeepTheirBits() {
        Binary exact = (a, b) -> StrictMath.log(a) / StrictMath.tanh(b) / (a % b) / Math.exp(b);
        Binary fast = FAST.wrap(exact);
        Binary ordinary = Jit.engine().strict().wrap(exact);
        Binary cancels = FAST.wrap((Binary) (a, b) -> Math.sqrt(a * a - b * b));
        for (double a = 0.1; a < 20; a *= 1.07) {
            assertEquals(ordinary.applyAsDouble(a, a / 3.1), fast.applyAsDouble(a, a / 3.1));
            assertEquals(0.0, cancels.applyAsDouble(a, a));
        }
    }

    @Test
    void compensatedSumsKeepTheirOrder() {
        Sum<double[]> compensated = x -> {
            double sum = 0;
            double lost = 0;
            for (double v : x) {
                double next = sum + v;
                lost += (sum - next) + v;
                sum = next;
            }
            return sum + lost;
        };
        double[] x = new SplittableRandom(2).doubles(999).toArray();
        assertEquals(compensated.applyAsDouble(x), FAST.wrap(compensated).applyAsDouble(x));
    }

    @Test
    void theReportNamesTheOptionOnlyWhereItHelps() {
        assertTrue(reasonFor(SUMS.get(0)).contains("fastMath()"));
        assertTrue(reasonFor(SUMS.get(3)).contains("fastMath()"));
        String reason = reasonFor(x -> {
            double sum = 0;
            double level = 0;
            for (double v : x) sum += level = level * 0.5 + v;
            return sum;
        });
        assertTrue(reason.contains("from the one before"), reason);
        assertFalse(reason.contains("fastMath"), reason);
    }

    private static String reasonFor(Sum<double[]> sum) {
        Sum<double[]> compiled = Jit.engine().strict().wrap(sum);
        assertEquals(sum.applyAsDouble(new double[9]), compiled.applyAsDouble(new double[9]));
        return Jit.explain(compiled).toString();
    }
}
