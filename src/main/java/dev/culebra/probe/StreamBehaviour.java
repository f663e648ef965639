package dev.culebra.probe;

import java.util.ArrayList;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Tries what the specification of streams leaves open. Each question is asked when a kernel first needs it, and with no
 * lambda, since a cold JVM is slow to link one.
 */
public final class StreamBehaviour {
    /** Counts the elements that pass it. As the function of a flatMap, it gives a stream whose elements it counts too. */
    private static final class Tally implements IntConsumer, IntFunction<IntStream>, IntPredicate {
        int seen;

        @Override
        public void accept(int element) {
            seen++;
        }

        @Override
        public IntStream apply(int element) {
            return IntStream.range(0, 3).peek(this);
        }

        @Override
        public boolean test(int element) {
            return element < 2;
        }

        IntStream watching(int count) {
            return IntStream.range(0, count).peek(this);
        }
    }

    private static final class Sums {
        // A plain sum, Neumaier's, or Kahan's with another last step would each give something else for one of these.
        static final boolean ARE_KAHANS = DoubleStream.of(1, 1e100, 1, -1e100).sum() == 0
                && DoubleStream.of(1, 0x1p-53, 0x1p-53).sum() == 1 + 0x1p-52
                && DoubleStream.of(1, 0x1p-54 * 3).sum() == 1 + 0x1p-52
                && DoubleStream.of(1, 0x1p-53, 0x1p-53, 0).average().orElseThrow() == 0.25 + 0x1p-54
                && DoubleStream.of(Double.MAX_VALUE, Double.MAX_VALUE, 1).sum() == Double.POSITIVE_INFINITY;
    }

    private static final class Counts {
        static final boolean SKIP_STAGES = skipStages();

        private static boolean skipStages() {
            Tally tally = new Tally();
            return tally.watching(9).skip(2).limit(5).count() == 5
                    && tally.seen == 0
                    && tally.watching(9).filter(tally).count() == 2
                    && tally.seen == 9;
        }
    }

    private static final class Pulls {
        static final boolean ARE_ON_DEMAND = areOnDemand();

        private static boolean areOnDemand() {
            Tally tally = new Tally();
            return tally.watching(9).skip(2).limit(3).toArray().length == 3
                    && tally.seen == 5
                    && tally.watching(9).takeWhile(tally).toArray().length == 2
                    && tally.seen == 5 + 3
                    && tally.watching(9).flatMap(tally).limit(4).toArray().length == 4
                    && tally.seen == 5 + 3 + 6;
        }
    }

    private StreamBehaviour() {}

    /** Tells whether doubles are summed by Kahan's method, with the compensation taken off at the end. */
    public static boolean sumsByKahan() {
        return Sums.ARE_KAHANS;
    }

    /** Tells whether {@code count} runs no stage where it can tell the size without. */
    public static boolean countsWithoutStages() {
        return Counts.SKIP_STAGES;
    }

    /** Tells whether {@code Collectors.toList()} gives a plain {@link ArrayList}. */
    public static boolean collectsToArrayList() {
        return Stream.of(0).collect(Collectors.toList()).getClass() == ArrayList.class;
    }

    /** Tells whether the streams of {@link Random} or of one of its two kin know their size. */
    public static boolean sizesDraws(Class<?> type) {
        RandomGenerator generator = type == Random.class
                ? new Random(0)
                : type == SplittableRandom.class ? new SplittableRandom(0) : ThreadLocalRandom.current();
        return generator.doubles(1).spliterator().getExactSizeIfKnown() == 1;
    }

    /** Tells whether the stages that cut a stream short have exactly the elements made that they need or skip. */
    public static boolean pullsOnDemand() {
        return Pulls.ARE_ON_DEMAND;
    }
}
