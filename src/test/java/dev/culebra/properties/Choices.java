package dev.culebra.properties;

import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import org.jspecify.annotations.Nullable;

/**
 * The random numbers that drive a generator. They are recorded, so that jqwik can shrink a failure by running the
 * generator again on fewer and smaller ones. Whatever comes of that is still the generator's own, valid output.
 *
 * <p>A choice that the record lacks is 0. So 0 should select the simplest alternative, and must end any recursion.
 */
public final class Choices implements RandomGenerator {
    /** Null when a record is replayed. */
    private final @Nullable RandomGenerator source;

    private ChoiceTree given;
    private List<Long> numbers = new ArrayList<>();
    private List<ChoiceTree> parts = new ArrayList<>();

    Choices(@Nullable RandomGenerator source, ChoiceTree given) {
        this.source = source;
        this.given = given;
    }

    /** All that a generator can make. It must have no other source of chance. */
    public static <T> Arbitrary<T> arbitrary(Function<Choices, T> generator) {
        return Arbitraries.fromGenerator(random ->
                Generated.by(generator, new Choices(new SplittableRandom(random.nextLong()), ChoiceTree.EMPTY), 0));
    }

    /** Keeps the choices for one piece apart, so that shrinking the piece leaves what comes after it as it is. */
    public <T> T part(Supplier<T> piece) {
        ChoiceTree outerGiven = given;
        List<Long> outerNumbers = numbers;
        List<ChoiceTree> outerParts = parts;
        given = given.part(parts.size());
        numbers = new ArrayList<>();
        parts = new ArrayList<>();
        try {
            return piece.get();
        } finally {
            outerParts.add(made());
            given = outerGiven;
            numbers = outerNumbers;
            parts = outerParts;
        }
    }

    /** A {@link #part} that is always generated, but that shrinking may leave out. */
    public void removable(Runnable piece) {
        part(() -> {
            if (note(source == null ? given.number(0) : 1) != 0) piece.run();
            return null;
        });
    }

    @SafeVarargs
    public final <T> T oneOf(T... alternatives) {
        return alternatives[nextInt(alternatives.length)];
    }

    @Override
    public long nextLong() {
        return note(source == null ? given.number(numbers.size()) : source.nextLong());
    }

    @Override
    public int nextInt(int bound) {
        return (int) note(source == null ? Math.floorMod(given.number(numbers.size()), bound) : source.nextInt(bound));
    }

    @Override
    public int nextInt(int origin, int bound) {
        return origin + nextInt(bound - origin);
    }

    @Override
    public boolean nextBoolean() {
        return nextInt(2) == 1;
    }

    /** The inherited method rejects samples, which need not end on a replayed record. */
    @Override
    public double nextGaussian() {
        return new SplittableRandom(nextLong()).nextGaussian();
    }

    private long note(long number) {
        numbers.add(number);
        return number;
    }

    ChoiceTree made() {
        return ChoiceTree.trimmed(numbers, parts);
    }
}
