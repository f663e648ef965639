package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Engine;
import dev.culebra.Engines;
import dev.culebra.Jit;
import dev.culebra.Report;
import dev.culebra.engine.compile.CompilerThread;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.IntUnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class BackgroundTest {
    private static final Engine ENGINE = Jit.engine().background();

    /** Runs an action while the compiler's thread is kept busy, so that any call which waited for it would hang. */
    private static void whileCompilerIsBusy(Runnable action) {
        Semaphore free = new Semaphore(0);
        CompilerThread.submit(free::acquireUninterruptibly);
        try {
            action.run();
        } finally {
            free.release();
        }
        awaitCompiler();
    }

    private static void awaitCompiler() {
        CompletableFuture<Void> done = new CompletableFuture<>();
        CompilerThread.submit(() -> done.complete(null));
        done.join();
    }

    @Test
    void callsRunAsJavaUntilTheCodeIsReadyAndTheReportFollows() {
        double[] out = new double[20_000];
        Runnable action = () -> ENGINE.range(out.length).forEach(i -> out[i] += Math.exp(i * 1e-4));
        List<Report> reports = new ArrayList<>();
        whileCompilerIsBusy(() -> {
            reports.addAll(Jit.observe(action));
            assertFalse(reports.getFirst().isNative());
            assertTrue(reports.getFirst().reason().contains("another thread compiles"), reports::toString);
            assertEquals(Math.exp(1), out[10_000]);
        });
        assertTrue(reports.getFirst().isNative(), reports::toString);
        // Any other engine would keep to the JVM's Math from now on.
        Report later = Jit.observe(action).getFirst();
        assertTrue(later.isNative() && later.lanes() > 1, later::toString);
        assertEquals(2 * Math.exp(1), out[10_000], 1e-14);
    }

    @Test
    void aFunctionGoesHotWithoutItsCallerMakingTheBinder() {
        Engine engine = Engines.tuned(ENGINE, 3, () -> 0);
        IntUnaryOperator square = engine.wrap(x -> x * x);
        whileCompilerIsBusy(() -> assertEquals(4, square.applyAsInt(2)));
        whileCompilerIsBusy(() -> {
            for (int k = 0; k < 10; k++) assertEquals(k * k, square.applyAsInt(k));
            assertFalse(Engines.siteOf(square, engine).selector.isHot());
        });
        assertTrue(Engines.siteOf(square, engine).selector.isHot());
        assertEquals(49, square.applyAsInt(7));
        assertTrue(Jit.explain(square).isNative());
    }

    @Test
    void aConfinedSegmentIsJudgedForTheThreadThatCalls() {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment ints = arena.allocateFrom(ValueLayout.JAVA_INT, 1, 2, 3);
            Runnable action =
                    () -> assertEquals(6, ENGINE.range(3).sumLong(i -> ints.getAtIndex(ValueLayout.JAVA_INT, i)));
            whileCompilerIsBusy(action);
            Report report = Jit.observe(action).getFirst();
            assertTrue(report.isNative(), report::toString);
        }
    }

    record Weight(int value) {}

    @Test
    void theProgramMayChangeItsListsWhileTheyAreCompiledFor() {
        List<Weight> weights = new java.util.LinkedList<>();
        IntUnaryOperator pick =
                ENGINE.wrap(k -> weights.get(k * 7 % weights.size()).value());
        for (int round = 0;
                round < 20_000
                        || !Jit.observe(() -> assertEquals(weights.getFirst().value(), pick.applyAsInt(0)))
                                .getFirst()
                                .isNative();
                round++) {
            weights.clear();
            for (int k = 0; k <= round % 3; k++) weights.add(new Weight(round + k));
            assertEquals(round + round * 7 % weights.size(), pick.applyAsInt(round));
        }
    }

    @Test
    void aStrictEngineStillCompilesAtOnce() {
        whileCompilerIsBusy(() -> {
            Report report = Jit.observe(() -> ENGINE.strict().range(9).count(i -> i > 4))
                    .getFirst();
            assertTrue(report.isNative(), report::toString);
        });
    }
}
