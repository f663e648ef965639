package dev.culebra.programs;

import dev.culebra.engine.policy.TieringPolicy;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** A clock that jumps at each reading, so that a few calls take the default engine through hours of its policy. */
final class JumpingClock implements LongSupplier {
    private static final long MILLISECOND = 1_000_000;

    /** A rigged clock lets the challenger win each heat, so the site goes to Java and back as soon as it can. */
    final boolean isRigged;

    private final SplittableRandom random;
    private final long longestJump;
    private @Nullable TieringPolicy policy;
    private long now;
    private int readings;

    JumpingClock(long seed) {
        random = new SplittableRandom(seed);
        isRigged = random.nextInt(3) == 0;
        longestJump = random.nextBoolean() ? MILLISECOND / 100 : 50 * MILLISECOND;
    }

    synchronized void watch(TieringPolicy watched) {
        policy = watched;
    }

    @Override
    public synchronized long getAsLong() {
        readings++;
        now += jump();
        return now;
    }

    private long jump() {
        if (!isRigged || policy == null) return random.nextLong(longestJump) >> random.nextInt(8);
        if (policy.isInHeat()) return policy.next() == policy.champion() ? 1000 * MILLISECOND : MILLISECOND;
        // A long call ends a rest, but the first heat also waits for a short one.
        return random.nextInt(4) == 0 ? MILLISECOND : 100_000 * MILLISECOND;
    }

    synchronized int readings() {
        return readings;
    }
}
