package dev.culebra.programs;

import java.util.List;
import java.util.SplittableRandom;
import java.util.function.LongSupplier;

/** A clock that jumps at each reading, so that a few calls take the default engine through seconds of its policy. */
final class JumpingClock implements LongSupplier {
    private final SplittableRandom random;
    private final long longestJump;
    private long now;
    private int readings;

    JumpingClock(long seed) {
        random = new SplittableRandom(seed);
        longestJump = List.of(1_000, 2_000_000, 50_000_000, 50_000_000).get(random.nextInt(4));
    }

    @Override
    public synchronized long getAsLong() {
        readings++;
        now += random.nextLong(longestJump) >> random.nextInt(4);
        return now;
    }

    synchronized int readings() {
        return readings;
    }
}
