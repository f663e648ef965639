package dev.culebra.endtoend;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Jit;
import dev.culebra.JitException;
import dev.culebra.Range;
import java.io.Serializable;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntToLongFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kinds of fault that users of other loop compilers have reported. Each loop runs with its awkward element at every
 * place in {@link #PLACES}, so in a vector loop's body and in its tail.
 */
class KnownFaultsTest {
    private static final int LENGTH = 139;
    private static final int[] PLACES = {0, 1, 7, 16, 70, 128, 137, 138};

    private static double rate;

    private interface Doubles extends Serializable {
        double of(double x, double y);
    }

    private interface Longs extends Serializable {
        long of(long x, long y);
    }

    @Mode.Each
    void anUntakenBranchDoesNotRun(Mode mode) {
        int[] d =
                IntStream.range(0, LENGTH).map(i -> new int[] {4, 0, -5}[i % 3]).toArray();
        int[] o = new int[LENGTH];
        mode.run(jit -> jit.range(LENGTH).forEach(i -> o[i] = d[i] != 0 ? 60 / d[i] : -1));
        assertArrayEquals(
                IntStream.range(0, LENGTH)
                        .map(i -> new int[] {15, -1, -12}[i % 3])
                        .toArray(),
                o);
    }

    @Mode.Each
    void aBinarySearchOfDoublesFindsWhatJavaFinds(Mode mode) {
        double[] keys = {
            Double.NaN, -0.0, 0.0, -1, 1, 2, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -Double.NaN
        };
        SplittableRandom random = new SplittableRandom(1);
        for (int length = 0; length < 40; length++) {
            double[] table = random.ints(length, 0, keys.length)
                    .mapToDouble(k -> keys[k])
                    .toArray();
            if (length % 4 != 0) Arrays.sort(table);
            int[] found = new int[LENGTH];
            mode.run(jit -> jit.range(LENGTH).forEach(i -> found[i] = Arrays.binarySearch(table, keys[i % 9])));
            assertArrayEquals(
                    IntStream.range(0, LENGTH)
                            .map(i -> Arrays.binarySearch(table, keys[i % 9]))
                            .toArray(),
                    found);
        }
    }

    @Mode.Each
    void aZeroDivisorThrowsAfterTheEarlierStores(Mode mode) {
        for (int place : PLACES) {
            int[] d = IntStream.range(0, LENGTH).map(i -> i == place ? 0 : 5).toArray();
            int[] o = new int[LENGTH];
            Range.Body body = i -> o[i] = 17 % d[i];
            mode.run(jit -> {
                Exception e = assertThrows(
                        ArithmeticException.class, () -> jit.range(LENGTH).forEach(body));
                assertEquals("/ by zero", e.getMessage());
            });
            assertArrayEquals(
                    IntStream.range(0, LENGTH).map(i -> i < place ? 2 : 0).toArray(), o);
        }
    }

    @Mode.Each
    void anIterationSeesWhatEarlierOnesStored(Mode mode) {
        for (int n : new int[] {8, LENGTH}) {
            int[] a = new int[n + 2];
            mode.run(jit -> addOneAhead(jit, n, a, a));
            assertArrayEquals(IntStream.range(0, n + 2).map(i -> i / 2).toArray(), a);
        }
    }

    private static void addOneAhead(Engine jit, int n, int[] a, int[] b) {
        jit.range(n).forEach(i -> a[i + 2] = b[i] + 1);
    }

    @Mode.Each
    void theTailIsNotLost(Mode mode) {
        mode.run(jit -> IntStream.rangeClosed(0, 300).forEach(n -> {
            int[] o = new int[400];
            jit.range(n).forEach(i -> o[i] = i + 1);
            assertArrayEquals(
                    IntStream.range(0, 400).map(i -> i < n ? i + 1 : 0).toArray(), o);
        }));
    }

    @Mode.Each
    void indicesAreChecked(Mode mode) {
        for (int n : new int[] {4, 128, LENGTH}) {
            int[] o = new int[n];
            Range.Body body = i -> o[i + 1] = 9;
            mode.run(jit -> {
                Exception e = assertThrows(
                        ArrayIndexOutOfBoundsException.class, () -> jit.range(n).forEach(body));
                assertEquals("Index " + n + " out of bounds for length " + n, e.getMessage());
            });
            assertArrayEquals(IntStream.range(0, n).map(i -> i == 0 ? 0 : 9).toArray(), o);
        }
    }

    @Mode.Each
    void aReductionMayBeConditional(Mode mode) {
        Range.LongTerm term = i -> i >= 15 ? 3 : 1;
        mode.run(jit -> assertEquals(30, jit.range(20).sumLong(term)));
        mode.run(jit -> assertEquals(3 * LENGTH - 30, jit.range(LENGTH).sumLong(term)));
    }

    @Mode.Each
    void aReductionsSeedCountsOnce(Mode mode) {
        long[] ones = new long[LENGTH];
        Arrays.fill(ones, 1);
        mode.run(jit -> {
            IntToLongFunction sum = jit.wrap(n -> {
                long s = 100;
                for (int i = 0; i < n; i++) s += ones[i];
                return s;
            });
            assertEquals(110, sum.applyAsLong(10));
            assertEquals(100 + LENGTH, sum.applyAsLong(LENGTH));
        });
    }

    @Mode.Each
    void comparisonsWithNanAreFalse(Mode mode) {
        check(mode, 2, (x, _) -> x <= 5 ? 1 : 2, Double.NaN, 0);
        check(mode, 1, (x, _) -> !(x > 5) ? 1 : 2, Double.NaN, 0);
        check(mode, 1, (a, b) -> a != b ? 1 : 0, Double.NaN, Double.NaN);
    }

    @Mode.Each
    void aShortIsNarrowedLast(Mode mode) {
        short[] s = new short[LENGTH];
        short[] o = new short[LENGTH];
        Arrays.fill(s, (short) 5);
        mode.run(jit -> jit.range(LENGTH).forEach(i -> o[i] = (short) Math.min(s[i], 65538)));
        assertArrayEquals(s, o);
    }

    @Mode.Each
    void foldingAgreesWithRunning(Mode mode) {
        checkLong(mode, -1, (_, _) -> same(-7) % same(3), 0, 0);
        checkLong(mode, -1, (k, _) -> (int) k % 3, -7, 0);
        check(mode, -1, (_, _) -> (double) same(-7) % 3, 0, 0);
        check(mode, -1, (k, _) -> k % 3, -7, 0);
    }

    /** Hides a constant from javac, but not from Culebra. */
    private static int same(int constant) {
        return constant;
    }

    @Mode.Each
    void mathTakesNoShortcuts(Mode mode) {
        check(mode, 9, Math::pow, -3, 2);
        Doubles exp = (x, _) -> Math.exp(x);
        check(mode, 0, exp, Double.NEGATIVE_INFINITY, 0);
        check(mode, Double.POSITIVE_INFINITY, exp, 1e30, 0);
        check(mode, Double.NaN, exp, Double.NaN, 0);
    }

    @Mode.Each
    void nothingIsFusedOrInverted(Mode mode) {
        check(mode, 0.0, (x, y) -> x * x - y * y, 1 + 0x1p-30, 1 + 0x1p-30);
        check(mode, 0.3, (x, _) -> x / 10, 3, 0);
    }

    @Mode.Each
    void theRulesAreJavasAndNotTheProcessors(Mode mode) {
        checkLong(mode, Integer.MIN_VALUE, (x, y) -> (int) x / (int) y, Integer.MIN_VALUE, -1);
        checkLong(mode, Long.MIN_VALUE, (x, y) -> x / y, Long.MIN_VALUE, -1);
        checkLong(mode, 0, (x, y) -> (int) x % (int) y, Integer.MIN_VALUE, -1);
        checkLong(mode, 0, (x, y) -> x % y, Long.MIN_VALUE, -1);
        checkLong(mode, 2, (x, y) -> (int) x << (int) y, 1, 33);
        check(mode, 0, (x, _) -> (int) x, Double.NaN, 0);
        check(mode, Integer.MAX_VALUE, (x, _) -> (int) x, 1e20, 0);
        check(mode, 0.0, (x, _) -> x + 0.0, -0.0, 0);
    }

    @Mode.Each
    void aStaticFieldIsReadAtEachCall(Mode mode) {
        mode.run(jit -> {
            DoubleUnaryOperator f = jit.wrap(x -> x * rate);
            rate = 2;
            assertEquals(20, f.applyAsDouble(10));
            rate = 5;
            assertEquals(50, f.applyAsDouble(10));
        });
    }

    @Mode.Each
    void capturesKeepTheirWidths(Mode mode) {
        long base = 1L << 40;
        int step = 3;
        long[] o = new long[LENGTH];
        mode.run(jit -> jit.range(LENGTH).forEach(i -> o[i] = base + step * i));
        assertEquals(1099511627782L, o[2]);
        assertArrayEquals(
                IntStream.range(0, LENGTH).mapToLong(i -> base + 3L * i).toArray(), o);
    }

    @Mode.Each
    void localSlotsMayBeReused(Mode mode, @TempDir Path folder) throws Throwable {
        String source = """
                public class Slots {
                    public static long f(long x) {
                        long t = x * 3;
                        { long u = t + 1; t = u * u; }
                        double v = t;
                        return (long) v;
                    }
                }
                """;
        for (String debug : new String[] {"-g", "-g:none"}) {
            Compiled.javac(folder, "Slots", source, debug, "--release", "22");
            Class<?> slots = Compiled.inMemory(folder, 66).loadClass("Slots");
            assertEquals(49, (long)
                    mode.engine().compile(slots.getMethod("f", long.class)).invokeExact(2L));
        }
    }

    @Mode.Each
    void aRowForEachElementIsRightOrRefusedReadably(Mode mode) {
        double[][] m =
                IntStream.range(0, LENGTH).mapToObj(i -> new double[] {-1, i}).toArray(double[][]::new);
        double[] o = new double[LENGTH];
        int line = new Throwable().getStackTrace()[0].getLineNumber() + 2;
        Range.Body body = i -> {
            double[] row = m[i];
            o[i] = row[1];
        };
        try {
            mode.engine().range(LENGTH).forEach(body);
        } catch (JitException refusal) {
            assertTrue(refusal.getMessage().contains("KnownFaultsTest.java:" + line), refusal.getMessage());
            Jit.range(LENGTH).forEach(body);
        }
        assertArrayEquals(IntStream.range(0, LENGTH).asDoubleStream().toArray(), o);
    }

    /** Checks a function as scalar code, and in a loop among harmless elements. */
    private static void check(Mode mode, double expected, Doubles f, double x, double y) {
        mode.run(jit -> {
            assertEquals(expected, jit.wrap(f).of(x, y));
            for (int place : PLACES) {
                double[] xs = IntStream.range(0, LENGTH)
                        .mapToDouble(i -> i == place ? x : 1)
                        .toArray();
                double[] ys = IntStream.range(0, LENGTH)
                        .mapToDouble(i -> i == place ? y : 1)
                        .toArray();
                double[] out = new double[LENGTH];
                jit.range(LENGTH).forEach(i -> out[i] = f.of(xs[i], ys[i]));
                assertEquals(expected, out[place]);
            }
        });
    }

    private static void checkLong(Mode mode, long expected, Longs f, long x, long y) {
        mode.run(jit -> {
            assertEquals(expected, jit.wrap(f).of(x, y));
            for (int place : PLACES) {
                long[] xs = IntStream.range(0, LENGTH)
                        .mapToLong(i -> i == place ? x : 1)
                        .toArray();
                long[] ys = IntStream.range(0, LENGTH)
                        .mapToLong(i -> i == place ? y : 1)
                        .toArray();
                long[] out = new long[LENGTH];
                jit.range(LENGTH).forEach(i -> out[i] = f.of(xs[i], ys[i]));
                assertEquals(expected, out[place]);
            }
        });
    }
}
