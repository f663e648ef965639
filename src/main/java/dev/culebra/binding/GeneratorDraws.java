package dev.culebra.binding;

import dev.culebra.probe.RandomForm;
import dev.culebra.probe.SeedRecovery;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.random.RandomGenerator;

/**
 * What one call draws from a {@link SplittableRandom} or a {@link ThreadLocalRandom}. Each steps its seed by a constant,
 * and shows neither. So Java makes the call's first two draws, whose values give both away, and native code goes on from
 * there. Afterwards Java brings the generator up to date by drawing as often, which HotSpot reduces to additions.
 */
public final class GeneratorDraws implements CallOut {
    /** So many draws are Java's. */
    public static final int OBSERVED = 2;

    private final RandomGenerator generator;
    private final long[] seeds = new long[OBSERVED];
    private int drawn;

    private GeneratorDraws(RandomGenerator generator) {
        this.generator = generator;
    }

    /** The request is the number of the draw. The answer holds, at that index, the seed that it has used. */
    @Override
    public Object answer(int request) {
        seeds[drawn++] = SeedRecovery.nextSeedOf(generator);
        return seeds;
    }

    // The rest are steps of paths, and the writer of the count.

    public static Object open(Object generator) {
        return CallOut.holding(new GeneratorDraws((RandomGenerator) generator));
    }

    public static Object seeds(Object holder) {
        return ((GeneratorDraws) CallOut.heldBy(holder)).seeds;
    }

    public static Object current() {
        return ThreadLocalRandom.current();
    }

    public static long arbitrarySeed() {
        return new SplittableRandom().nextLong();
    }

    /** Makes the {@link Random} whose seed an {@link AtomicLong} holds. */
    public static Object randomAt(Object seed, boolean hasSpare, double spare) {
        return RandomForm.of(((AtomicLong) seed).get(), hasSpare, spare);
    }

    public static void catchUp(Object holder, long draws) {
        GeneratorDraws call = (GeneratorDraws) CallOut.heldBy(holder);
        for (long left = draws - call.drawn; left > 0; left -= Integer.MAX_VALUE) {
            int count = (int) Math.min(left, Integer.MAX_VALUE);
            if (call.generator instanceof SplittableRandom splittable) skip(splittable, count);
            else skip((ThreadLocalRandom) call.generator, count);
        }
    }

    private static void skip(SplittableRandom generator, int count) {
        for (int k = 0; k < count; k++) generator.nextInt();
    }

    private static void skip(ThreadLocalRandom generator, int count) {
        for (int k = 0; k < count; k++) generator.nextInt();
    }
}
