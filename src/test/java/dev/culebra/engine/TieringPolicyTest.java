package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.engine.policy.Route;
import dev.culebra.engine.policy.TieringPolicy;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The policy alone, on calls whose times are made up. */
class TieringPolicyTest {
    private static final long SECOND = 1_000_000_000;

    private final TieringPolicy policy = new TieringPolicy(true);
    private final Random noise = new Random(1);
    private long elapsed;
    private long calls;
    private int changes;

    /** Makes calls for some time. Each takes up to a tenth longer than it should, and a few meet a long pause. */
    private void run(long duration, long nativeNanos, long javaNanos) {
        policy.startTiming();
        calls = elapsed = 0;
        while (elapsed < duration) {
            boolean isDue = policy.isDue(1);
            Route route = isDue ? policy.next() : policy.champion();
            long nanos = (long) ((route == Route.NATIVE ? nativeNanos : javaNanos) * (1 + noise.nextDouble() / 10));
            elapsed += nanos;
            calls++;
            if (isDue && policy.record(route, 1, nanos + (noise.nextInt(2000) == 0 ? 5_000_000 : 0))) changes++;
        }
    }

    @ParameterizedTest
    @CsvSource({
        "1000,     10000,     NATIVE",
        "10000000, 100000000, NATIVE",
        "10000,    10000,     NATIVE",
        "312,      300,       NATIVE",
        "12500,    10000,     JAVA",
        "400,      300,       JAVA",
        "1000000,  500,       JAVA"
    })
    void theFasterRouteWinsAndTheRaceThenCostsLittle(long nativeNanos, long javaNanos, Route winner) {
        long duration = Math.max(3 * SECOND, 300 * javaNanos);
        run(duration, nativeNanos, javaNanos);
        assertEquals(winner, policy.champion());
        run(duration, nativeNanos, javaNanos);
        assertEquals(winner == Route.JAVA ? 1 : 0, changes);
        long best = winner == Route.JAVA ? javaNanos : nativeNanos;
        assertTrue((double) elapsed / calls < 1.05 * 1.04 * best, () -> elapsed / calls + " ns a call");
    }

    @Test
    void theChampionFollowsTheData() {
        run(5 * SECOND, 2000, 8000);
        run(5 * SECOND, 8000, 2000);
        assertEquals(Route.JAVA, policy.champion());
        run(5 * SECOND, 2000, 8000);
        assertEquals(Route.NATIVE, policy.champion());
    }

    @Test
    void copiesGetTimeToWarmUpAndNoMore() {
        policy.expectCopies();
        run(SECOND / 8, 30_000, 10_000);
        assertEquals(0, changes);
        run(SECOND, 30_000, 10_000);
        assertEquals(Route.JAVA, policy.champion());
    }

    @Test
    void settlingEndsTheRace() {
        policy.settle();
        run(SECOND, 8000, 2000);
        assertEquals(0, changes);
        assertFalse(policy.startWithJava());
    }
}
