package dev.culebra.translate.jdk;

import static dev.culebra.translate.jdk.Trial.leaving;
import static dev.culebra.translate.jdk.Trial.of;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.culebra.Jit;
import dev.culebra.probe.RandomForm;
import dev.culebra.probe.SeedRecovery;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;

/** Generators of random numbers in native code, against the running JDK: the same values, and the same state afterwards. */
class GeneratorsTest {
    interface Drawing extends Serializable {
        long from(RandomGenerator generator, int count);
    }

    private static long drawAllKinds(RandomGenerator random, int count) {
        long hash = 0;
        for (int i = 0; i < count; i++) {
            hash = 31 * hash + random.nextInt() + random.nextLong() + random.nextInt(i + 1) + random.nextLong(-i, 7);
            hash += Double.doubleToLongBits(random.nextDouble() + random.nextFloat() + random.nextDouble(-1, 3));
            if (random.nextBoolean())
                hash += Double.doubleToLongBits(random.nextGaussian() + random.nextGaussian(1, 2));
        }
        return hash;
    }

    private static long streamAllKinds(RandomGenerator random, int count) {
        return random.ints(count).sum()
                + random.ints(3, 9).limit(7).sum()
                + random.longs(count, -5, 1L << 62).sum()
                + random.doubles(count).count()
                + random.doubles(count, 1, 2).filter(x -> x > 1.5).count();
    }

    private static final List<Trial> TRIALS = List.of(
            leaving("toHexString", s -> {
                Random random = new Random(s.seed);
                SplittableRandom splittable = new SplittableRandom(s.seed);
                splittable.nextBytes(s.bytes);
                for (int i = 0; i < s.out.length; i++) {
                    s.out[i] = (int) (99 * random.nextGaussian()) + splittable.nextInt(9);
                    if (s.ints[i] > 90) s.note(Integer.toHexString(i).length());
                }
                s.splittable.nextBytes(s.bytes);
                return random.nextGaussian() + splittable.nextLong();
            }),
            of(s -> drawAllKinds(s.splittable, 9 * s.k)),
            of(s -> drawAllKinds(new Random(s.seed), 9 * s.k)),
            of(s -> streamAllKinds(s.splittable, s.k)),
            of(s -> streamAllKinds(new Random(s.seed), s.k)),
            of(s -> {
                for (int i = 0; i < s.k; i++) s.out[i] = s.splittable.split().nextInt(s.n);
                return null;
            }),
            of(s -> {
                Random random = new Random(s.seed);
                for (int i = 0; i < s.n; i++)
                    s.out[i] = random.nextInt(s.ints[i] + 17) + (int) (9 * random.nextGaussian());
                return null;
            }),
            leaving("toHexString", s -> {
                Random random = new Random(s.seed);
                for (int i = 0; i < s.out.length; i++) {
                    s.out[i] = random.nextInt(99) + s.splittable.nextInt(9);
                    if (s.out[i] > 97)
                        s.note(Integer.toHexString(s.splittable.nextInt()).length());
                }
                return random.nextLong();
            }),
            leaving("Other threads", s -> {
                for (int i = 0; i < s.out.length; i++) s.out[i] = s.ints[i] > 90 ? s.shared.nextInt() : i;
                return null;
            }));

    @Property(tries = 12, seed = "1", shrinking = ShrinkingMode.OFF)
    void kernelsDoWhatTheJdkDoes(@ForAll long seed) {
        Trial.checkAll(TRIALS, seed);
    }

    @Example
    void theReportNamesWhatNeedsJava() {
        Trial.checkReasons(TRIALS);
    }

    @Property(tries = 1, seed = "1", shrinking = ShrinkingMode.OFF)
    void javaCanTakeOverAnywhere(@ForAll long salt) {
        Trial.checkWithExits(TRIALS, salt);
    }

    /** Has the values of this thread's {@link ThreadLocalRandom} from now on, which has no way to be copied. */
    private static final class Twin extends Random {
        private static final long serialVersionUID = 1;

        private long seed;
        private final long step;

        Twin() {
            long first = SeedRecovery.nextSeedOf(ThreadLocalRandom.current());
            seed = SeedRecovery.nextSeedOf(ThreadLocalRandom.current());
            step = seed - first;
        }

        private long halfMixed() {
            seed += step;
            long z = (seed ^ seed >>> 33) * 0xff51afd7ed558ccdL;
            return (z ^ z >>> 33) * 0xc4ceb9fe1a85ec53L;
        }

        @Override
        public long nextLong() {
            long z = halfMixed();
            return z ^ z >>> 33;
        }

        @Override
        public int nextInt() {
            return (int) (halfMixed() >>> 32);
        }

        @Override
        protected int next(int bits) {
            return nextInt() >>> (Integer.SIZE - bits);
        }
    }

    private static final Drawing BY_THREAD = (unused, count) -> drawFromThread(ThreadLocalRandom.current(), count);
    private static final Drawing COMPILED = Jit.engine().strict().wrap(BY_THREAD);

    private static long drawFromThread(RandomGenerator random, int count) {
        long hash = 0;
        for (int i = 0; i < count; i++) {
            hash = 31 * hash + random.nextInt() + random.nextLong() + random.nextInt(i + 1);
            hash += Double.doubleToLongBits(random.nextDouble() + random.nextGaussian() + random.nextGaussian());
        }
        return hash
                + random.doubles(count).filter(x -> x > 0.5).count()
                + random.ints(count, 0, 9).sum();
    }

    @Property(tries = 10, seed = "1")
    void theThreadsGeneratorGivesItsOwnSequence(@ForAll byte count) {
        COMPILED.from(new Twin(), 1);
        for (Drawing drawing : List.of(BY_THREAD, COMPILED)) {
            Twin twin = new Twin();
            assertEquals(
                    drawFromThread(twin, count & 31),
                    drawing.from(twin, count & 31),
                    () -> drawing == COMPILED ? "native" : "Java");
            assertEquals(twin.nextLong(), ThreadLocalRandom.current().nextLong());
        }
        assertTrue(Jit.explain(COMPILED).isNative());
    }

    @Example
    void aGeneratorWithNoSeedGetsAnotherInEachCall() {
        Drawing fresh = Jit.engine().strict().wrap((Drawing)
                (unused, count) -> new Random().nextLong() + new SplittableRandom().nextLong());
        Random unused = new Random(0);
        assertEquals(
                9,
                LongStream.generate(() -> fresh.from(unused, 0))
                        .limit(9)
                        .distinct()
                        .count());
        assertTrue(Jit.explain(fresh).isNative());
    }

    @Example
    void threadsThatShareARandomGetEachOfItsValuesOnce() {
        Random shared = new Random(1);
        int[][] drawn = new int[2][20_000];
        Arrays.stream(drawn)
                .parallel()
                .forEach(mine -> Jit.run(() -> {
                    for (int i = 0; i < mine.length; i++) mine[i] = shared.nextInt();
                }));
        assertArrayEquals(
                new Random(1).ints(40_000).sorted().toArray(),
                Arrays.stream(drawn).flatMapToInt(Arrays::stream).sorted().toArray());
    }

    @Example
    void thisJdksSeedsCanBeRecovered() {
        assertTrue(SeedRecovery.knows(SplittableRandom.class));
        assertTrue(SeedRecovery.knows(ThreadLocalRandom.class));
        assertTrue(SeedRecovery.fillsBytesByDefault());
        assertTrue(RandomForm.takesSpare());
    }
}
