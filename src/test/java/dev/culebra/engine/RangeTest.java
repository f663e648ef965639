package dev.culebra.engine;

import static dev.culebra.engine.Kernels.assertNative;
import static dev.culebra.engine.Kernels.only;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Isa;
import dev.culebra.Jit;
import dev.culebra.Range;
import dev.culebra.Report;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The operations of {@link Range}, on one thread and on several. */
class RangeTest {
    private static final int LONG = 1 << 20;

    private int visits;

    @ParameterizedTest
    @EnumSource(Isa.class)
    void everyOperationIsThePlainLoop(Isa isa) {
        Engine engine = Jit.engine().strict().isa(isa);
        int[][] bounds = {{0, 0}, {5, -5}, {-3, 70}, {Integer.MAX_VALUE - 50, Integer.MAX_VALUE}, {1, 9000}};
        List<Report> reports = Jit.observe(() -> {
            for (int[] bound : bounds) compare(engine.range(bound[0], bound[1]), bound[0], bound[1]);
        });
        for (Report report : reports) assertEquals(isa.compareTo(Isa.AVX2) >= 0, report.isNative(), report::toString);
        for (int k = 0; k < Kernels.CALLS && isa != Isa.INTERPRETER; k++) compare(engine.range(k % 50), 0, k % 50);
    }

    private static long term(int i) {
        return i * 0x9e3779b97f4a7c15L;
    }

    private static void compare(Range range, int from, int to) {
        long[] terms = IntStream.range(from, to).mapToLong(RangeTest::term).toArray();
        long[] out = new long[terms.length];
        range.forEach(i -> out[i - from] = term(i));
        assertArrayEquals(terms, out);
        int[] passing = IntStream.range(from, to).filter(i -> term(i) > 0).toArray();
        assertEquals(passing.length, range.count(i -> term(i) > 0));
        assertArrayEquals(passing, range.filter(i -> term(i) > 0));
        assertEquals(Arrays.stream(terms).sum(), range.sumLong(RangeTest::term));
        assertEquals(Arrays.stream(terms).min().orElse(Long.MAX_VALUE), range.minLong(RangeTest::term));
        assertEquals(Arrays.stream(terms).max().orElse(Long.MIN_VALUE), range.maxLong(RangeTest::term));
        double[] doubles = Arrays.stream(terms).asDoubleStream().toArray();
        assertEquals(sumInBlocks(doubles), range.sumDouble(RangeTest::term));
        assertEquals(Arrays.stream(doubles).min().orElse(Double.POSITIVE_INFINITY), range.minDouble(RangeTest::term));
        assertEquals(Arrays.stream(doubles).max().orElse(Double.NEGATIVE_INFINITY), range.maxDouble(RangeTest::term));
    }

    /** The order that {@link Range#sumDouble} promises. */
    private static double sumInBlocks(double[] terms) {
        double total = 0;
        for (int start = 0; start < terms.length; start += 4096) {
            double[] sums = new double[32];
            for (int k = 0; k < 4096 && start + k < terms.length; k++) sums[k % 32] += terms[start + k];
            for (int half = 16; half > 0; half /= 2) for (int k = 0; k < half; k++) sums[k] += sums[k + half];
            total += sums[0];
        }
        return total;
    }

    @Test
    void aFilterTakesMemoryOnlyForWhatPasses() {
        assertNative(() -> assertArrayEquals(
                new int[] {-1 << 30, 0, 1 << 30},
                Jit.range(Integer.MIN_VALUE + 1, (1 << 30) + 1).filter(i -> i << 2 == 0)));
    }

    @Test
    void aFilterIntoAnArrayLeavesTheRestAloneAndThrowsWhenItIsFull() {
        int[] out = {9, 9, 9, 9};
        assertNative(() -> {
            assertEquals(2, Jit.range(4).filter(i -> i % 2 == 1, out));
            assertArrayEquals(new int[] {1, 3, 9, 9}, out);
            assertThrows(
                    ArrayIndexOutOfBoundsException.class, () -> Jit.range(100).filter(i -> i > 10, out));
            assertArrayEquals(new int[] {11, 12, 13, 14}, out);
        });
    }

    @Test
    void parallelGivesTheBitsOfOneThread() {
        assertNative(() -> {
            for (int length : new int[] {0, 1, 777, LONG + 5})
                compare(Jit.range(3, 3 + length).parallel(), 3, 3 + length);
        });
    }

    @Test
    void parallelUsesTheCallersPoolAndConfinedMemory() {
        AtomicInteger threads = new AtomicInteger();
        ForkJoinPool.ForkJoinWorkerThreadFactory counting = pool -> {
            threads.incrementAndGet();
            return ForkJoinPool.defaultForkJoinWorkerThreadFactory.newThread(pool);
        };
        try (ForkJoinPool pool = new ForkJoinPool(3, counting, null, false)) {
            Report report =
                    pool.submit(() -> only(RangeTest::fillConfinedMemory)).join();
            assertTrue(report.isNative() && report.reason().isEmpty(), report::toString);
        }
        assertTrue(threads.get() > 1);
    }

    private static void fillConfinedMemory() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment cells = arena.allocate(ValueLayout.JAVA_LONG, LONG);
            Jit.range(LONG).parallel().forEach(i -> cells.setAtIndex(ValueLayout.JAVA_LONG, i, term(i)));
            long[] expected =
                    IntStream.range(0, LONG).mapToLong(RangeTest::term).toArray();
            assertArrayEquals(expected, cells.toArray(ValueLayout.JAVA_LONG));
        }
    }

    @Test
    void parallelThrowsTheLowestIndexsException() {
        int[] places = new int[LONG];
        int[] table = {1};
        int[] out = new int[LONG];
        SplittableRandom random = new SplittableRandom(1);
        for (int round = 0; round < 20; round++) {
            int first = random.nextInt(LONG / 2);
            Arrays.setAll(places, i -> i < first ? 0 : i + 1);
            Arrays.fill(out, 0);
            Runnable action = () -> Jit.range(LONG).parallel().forEach(i -> out[i] = table[places[i]]);
            Report report = only(() -> {
                String message = assertThrows(ArrayIndexOutOfBoundsException.class, action::run)
                        .getMessage();
                assertEquals("Index " + (first + 1) + " out of bounds for length 1", message);
            });
            assertTrue(report.isNative() && !report.reason().contains("in order"), report::toString);
            assertEquals(first, Arrays.stream(out, 0, first).sum());
        }
    }

    @Test
    void parallelRunsInOrderWhereItMustAndSaysWhy() {
        int[] a = new int[LONG + 1];
        assertInOrder("may use or overwrite", () -> shift(a, a));
        assertEquals(LONG, a[LONG]);
        assertEquals("", only(() -> shift(a, new int[LONG + 1])).reason());

        assertInOrder("writes", () -> Jit.range(LONG).parallel().forEach(i -> visits++));
        assertEquals(LONG, visits);

        List<Integer> log = Collections.synchronizedList(new ArrayList<>());
        assertInOrder(
                "as Java",
                () -> Jit.range(LONG).parallel().forEach(i -> {
                    if (i % 400_000 == 1) log.add(i);
                }));
        assertEquals(List.of(1, 400_001, 800_001), log);
    }

    private static void shift(int[] in, int[] out) {
        Jit.range(LONG).parallel().forEach(i -> out[i + 1] = in[i] + 1);
    }

    private static void assertInOrder(String why, Runnable action) {
        Report report = only(action);
        assertTrue(
                report.isNative() && report.reason().matches("(?s).*runs in order.*" + why + ".*"), report::toString);
    }
}
