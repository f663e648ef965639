package dev.culebra.engine;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.culebra.engine.policy.HistoryPolicy;
import dev.culebra.engine.policy.HistoryPolicy.Action;
import java.util.List;
import org.junit.jupiter.api.Test;

class HistoryPolicyTest {
    private static final long MILLISECOND = 1_000_000;

    private final HistoryPolicy policy = new HistoryPolicy(1);
    private int histories;
    private int drops;

    /** Runs for some time with calls that each take so long, and gathers whenever the policy asks. */
    private void run(long millis, long callNanos) {
        for (long spent = 0; spent < millis; spent++) {
            if (policy.isGathering() && policy.gathered(0)) histories++;
            if (policy.record(1, callNanos, MILLISECOND) == Action.DROP_HISTORY) drops++;
        }
    }

    @Test
    void aSiteGathersOnceItHasRunForLongEnough() {
        policy.start();
        run(1000, 1000);
        assertEquals(0, histories);
        run(100_000, 1000);
        assertEquals(1, histories);
    }

    @Test
    void dataThatKeepsSlowingDownGetsAFewHistories() {
        policy.start();
        for (int change = 0; change < 20; change++) run(5000, 1000L << change);
        assertEquals(4, histories);
        assertEquals(0, drops);
    }

    @Test
    void aHistoryThatMakesTheSiteSlowerIsDropped() {
        policy.start();
        while (histories == 0) run(1, 1000);
        run(100_000, 1300);
        assertEquals(List.of(1, 1), List.of(histories, drops));
    }
}
