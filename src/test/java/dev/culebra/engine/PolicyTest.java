package dev.culebra.engine;

import static dev.culebra.engine.Kernels.assertNative;
import static dev.culebra.engine.Kernels.only;
import static dev.culebra.engine.Kernels.until;
import static dev.culebra.engine.Kernels.warnings;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.engine.site.VersionCache;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntUnaryOperator;
import java.util.function.LongUnaryOperator;
import org.junit.jupiter.api.Test;

/** When a site compiles, what it keeps, and what it gives up. */
class PolicyTest {
    record Line(long slope, long intercept) {
        long at(long x) {
            return slope * x + intercept;
        }
    }

    interface Source {
        int next();
    }

    static final class Shared implements Source {
        volatile int value = 1;

        @Override
        public int next() {
            return value;
        }
    }

    record Fixed(int next) implements Source {}

    @Test
    void manyFirstCallsMakeOneCompile() throws Exception {
        LongUnaryOperator f = Jit.wrap(x -> x * 3 + 1);
        CyclicBarrier start = new CyclicBarrier(16);
        Callable<String> call = () -> {
            start.await();
            return only(() -> assertEquals(7, f.applyAsLong(2))).assembly();
        };
        Set<String> listings = new HashSet<>();
        try (var threads = Executors.newFixedThreadPool(16)) {
            for (Future<String> listing : threads.invokeAll(Collections.nCopies(16, call))) listings.add(listing.get());
        }
        // A listing has its code's address.
        assertEquals(1, listings.size());
        assertNotEquals(Set.of(""), listings);
    }

    @Test
    void constantsThatAreUsedOnceAreSoonNoLongerCompiled() {
        Engine engine = Engines.tuned(Jit.engine(), 500, () -> 0);
        int compiled = 0;
        for (int k = 0; k < 2000; k++) {
            Line line = new Line(k, 1);
            long sum = 45L * k + 10;
            if (only(() -> assertEquals(sum, total(engine, line, 10))).isNative()) compiled++;
        }
        assertEquals(16, compiled);
    }

    @Test
    void aNewConstantIsCompiledOnceItHasPaid() {
        Engine engine = Engines.tuned(Jit.engine(), 500, System::nanoTime);
        for (int k = 0; k < 16; k++) total(engine, new Line(-k, 0), 10);
        Line second = new Line(2, 0);
        Report report = only(() -> assertEquals(90, total(engine, second, 10)));
        assertTrue(!report.isNative() && report.reason().contains("enough work"), report::toString);
        // One long call pays on the way.
        int n = 1 << 30;
        assertTrue(only(() -> assertEquals(3L * n * (n - 1) / 2, total(engine, new Line(3, 0), n)))
                .isNative());
        until(() -> !report.assembly().isEmpty(), () -> assertEquals(90, total(engine, second, 10)));
    }

    @Test
    void aWrappedFunctionsNewConstantIsCompiledToo() {
        for (int k = 0; k < 16; k++) assertEquals(5 * k, line(new Line(k, 0)).applyAsLong(5));
        LongUnaryOperator second = line(new Line(2, 0));
        Report report = only(() -> assertEquals(2, second.applyAsLong(1)));
        assertFalse(report.isNative());
        until(report::isNative, () -> assertEquals(10, second.applyAsLong(5)));
    }

    private static LongUnaryOperator line(Line line) {
        return Jit.wrap(x -> Jit.constant(line).at(x));
    }

    private static long total(Engine engine, Line line, int n) {
        return engine.range(n).sumLong(i -> Jit.constant(line).at(i));
    }

    @Test
    void versionsAreBoundedAndTheLeastRecentlyUsedGo() {
        IntUnaryOperator f = Jit.engine().strict().wrap(x -> Jit.constant(x) * 2);
        String kept = only(() -> assertEquals(0, f.applyAsInt(0))).assembly();
        Report dropped = only(() -> assertEquals(2, f.applyAsInt(1)));
        for (int k = 2; k < 2 * VersionCache.CAPACITY; k++) {
            int x = k;
            assertNative(() -> assertEquals(2 * x, f.applyAsInt(x)));
            assertEquals(0, f.applyAsInt(0));
        }
        assertEquals(kept, only(() -> assertEquals(0, f.applyAsInt(0))).assembly());
        assertNotEquals(
                dropped.assembly(), only(() -> assertEquals(2, f.applyAsInt(1))).assembly());
    }

    @Test
    void aRefusalCoversOnlyTheClassThatCausedIt() {
        assertEquals(1, warnings(() -> assertEquals(4, drain(new Shared()))).size());
        assertNative(() -> assertEquals(8, drain(new Fixed(2))));
        assertFalse(only(() -> drain(new Shared())).isNative());
    }

    private static long drain(Source source) {
        return Jit.range(4).sumLong(i -> source.next());
    }

    private static final class Late {
        static int value = Integer.parseInt("5");
    }

    @Test
    void aClassThatIsNotYetInitialisedIsWaitedFor() {
        IntUnaryOperator f = Jit.wrap(x -> x + Late.value);
        assertEquals(List.of(), warnings(() -> assertEquals(6, f.applyAsInt(1))));
        assertNative(() -> assertEquals(7, f.applyAsInt(2)));
    }

    @Test
    void aKernelThatKeepsLeavingIsGivenUp() {
        List<Integer> log = Collections.synchronizedList(new ArrayList<>());
        Runnable call = () -> {
            log.clear();
            Jit.range(1000).forEach(i -> {
                if (i % 100 == 0) log.add(i);
            });
            assertEquals(10, log.size());
        };
        Report report = assertNative(call).get(0);
        List<String> warnings = warnings(() -> until(() -> !report.isNative(), call));
        assertTrue(report.reason().contains("slower than plain Java"), report::reason);
        assertEquals(1, warnings.size());
        for (int k = 0; k < Kernels.CALLS; k++) call.run();
    }

    @Test
    void aKernelThatCopiesFarMoreThanItReadsIsGivenUp() {
        boolean[] sieve = new boolean[1 << 20];
        sieve[7] = true;
        int[] places = {0, 0, 7};
        IntUnaryOperator f = Jit.wrap(x -> sieve[places[x]] ? 1 : 0);
        Report report = Jit.explain(f);
        warnings(() -> until(() -> !report.isNative(), () -> assertEquals(1, f.applyAsInt(2))));
        assertTrue(report.reason().contains("boolean[]"), report::reason);
    }

    @Test
    void aWalkDownAColumnIsLeftToJavaUnlessStrict() {
        int[][] rows = new int[100_000][10];
        rows[50][0] = 6;
        warnings(
                () -> assertTrue(only(() -> column(Jit.engine(), rows)).reason().contains("must copy")));
        assertNative(() -> assertEquals(6, column(Jit.engine().strict(), rows)));
    }

    private static long column(Engine engine, int[][] rows) {
        return engine.range(rows.length).sumLong(i -> rows[i][0]);
    }

    @Test
    void aKernelThatJavaRedoesAtEveryCallIsNotReportedAsNative() {
        List<Integer> log = Collections.synchronizedList(new ArrayList<>());
        IntUnaryOperator f = Jit.engine().strict().wrap(x -> x > 0 && log.add(x) ? 1 : 0);
        for (int k = 0; k < Kernels.CALLS; k++) assertEquals(1, f.applyAsInt(1));
        Report report = Jit.explain(f);
        assertTrue(!report.isNative() && report.reason().contains("Java does nearly all"), report::toString);
        assertEquals(0, f.applyAsInt(0));
        assertTrue(
                report.isNative() && report.reason().contains("List (taken " + Kernels.CALLS + " times)"),
                report::toString);
        assertTrue(report.compileTime().isPositive());
    }
}
