package dev.culebra.properties;

import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.Shrinkable;
import net.jqwik.api.ShrinkingDistance;

/** A generator's output with the choices that made it, in the form that jqwik shrinks. */
final class Generated<T> implements Shrinkable<T> {
    private final Function<Choices, T> generator;
    private final T value;
    private final ChoiceTree tree;
    /** The step that led here. Those before it have just failed, so they are tried last. */
    private final int step;

    private Generated(Function<Choices, T> generator, T value, ChoiceTree tree, int step) {
        this.generator = generator;
        this.value = value;
        this.tree = tree;
        this.step = step;
    }

    static <T> Generated<T> by(Function<Choices, T> generator, Choices choices, int step) {
        T value = generator.apply(choices);
        return new Generated<>(generator, value, choices.made(), step);
    }

    @Override
    public T value() {
        return value;
    }

    @Override
    public Stream<Shrinkable<T>> shrink() {
        List<Supplier<ChoiceTree>> steps = tree.simplifications();
        return IntStream.range(0, steps.size())
                .map(k -> (step + k) % steps.size())
                .mapToObj(k -> by(generator, new Choices(null, steps.get(k).get()), k));
    }

    @Override
    public ShrinkingDistance distance() {
        return ShrinkingDistance.of(tree.size());
    }
}
