package dev.culebra.probe;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.random.RandomGenerator;

/**
 * Finds the seed behind a value of {@link SplittableRandom} or {@link ThreadLocalRandom}. Each scrambles its seed by two
 * multiplications between three shifts, and all of those can be undone.
 */
public final class SeedRecovery {
    private record Scrambler(int first, long firstFactor, int second, long secondFactor, int last) {
        long undo(long value) {
            long middle = unshift(value, last) * inverseOf(secondFactor);
            return unshift(unshift(middle, second) * inverseOf(firstFactor), first);
        }
    }

    /** Tries {@link ThreadLocalRandom} on a thread of its own, so as to leave the caller's sequence alone. */
    private static final class OtherThread implements Runnable {
        private boolean answer;

        static boolean ask() {
            OtherThread trial = new OtherThread();
            Thread thread = new Thread(null, trial, "Culebra probe", 0, false);
            thread.start();
            // It takes microseconds, and joining could be interrupted.
            while (thread.isAlive()) Thread.onSpinWait();
            return trial.answer;
        }

        @Override
        public void run() {
            answer = stepsEvenly(ThreadLocalRandom.current());
        }
    }

    private static final class ThreadLocals {
        static final boolean STEP_EVENLY = OtherThread.ask();
    }

    /** This is variant 13 of Stafford's mixers. */
    private static final Scrambler SPLITTABLE = new Scrambler(30, 0xbf58476d1ce4e5b9L, 27, 0x94d049bb133111ebL, 31);

    /** This is the last step of MurmurHash3. */
    private static final Scrambler THREAD_LOCAL = new Scrambler(33, 0xff51afd7ed558ccdL, 33, 0xc4ceb9fe1a85ec53L, 33);

    private static final boolean KNOWS_SPLITTABLE = stepsEvenly(new SplittableRandom(1).split());

    private SeedRecovery() {}

    /** Tells whether {@link #nextSeedOf} works for generators of exactly this class. */
    public static boolean knows(Class<?> type) {
        return type == SplittableRandom.class
                ? KNOWS_SPLITTABLE
                : type == ThreadLocalRandom.class && ThreadLocals.STEP_EVENLY;
    }

    /** Tells whether {@code new SplittableRandom(seed)} starts from that very seed, with this step. */
    public static boolean isStepOfSeeded(long step) {
        return KNOWS_SPLITTABLE && nextSeedOf(new SplittableRandom(7)) == 7 + step;
    }

    /** Tells whether a {@link SplittableRandom} fills an array as any generator does by default: low bytes first. */
    public static boolean fillsBytesByDefault() {
        SplittableRandom filler = new SplittableRandom(1);
        SplittableRandom twin = new SplittableRandom(1);
        byte[] bytes = new byte[Long.BYTES + Short.BYTES];
        filler.nextBytes(bytes);
        ByteBuffer filled = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
        return filled.getLong() == twin.nextLong()
                && filled.getShort() == (short) twin.nextLong()
                && filler.nextLong() == twin.nextLong();
    }

    /** Draws once, and gives the seed that the draw has scrambled. */
    public static long nextSeedOf(RandomGenerator generator) {
        return (generator instanceof SplittableRandom ? SPLITTABLE : THREAD_LOCAL).undo(generator.nextLong());
    }

    /** Tells whether each draw, of an int or a long, adds the same number to the seed. */
    private static boolean stepsEvenly(RandomGenerator generator) {
        long first = nextSeedOf(generator);
        long step = nextSeedOf(generator) - first;
        generator.nextInt();
        return nextSeedOf(generator) == first + 3 * step && nextSeedOf(generator) == first + 4 * step;
    }

    /** Undoes {@code x ^ (x >>> shift)}, for a shift of over a third of the word. */
    private static long unshift(long value, int shift) {
        return value ^ value >>> shift ^ value >>> shift >>> shift;
    }

    /** Each of Newton's steps doubles the correct bits, and an odd number is its own inverse in the lowest three. */
    private static long inverseOf(long odd) {
        long inverse = odd;
        for (int bits = 3; bits < Long.SIZE; bits *= 2) inverse *= 2 - odd * inverse;
        return inverse;
    }
}
