package dev.culebra.programs;

import java.util.stream.Stream;
import net.jqwik.api.Shrinkable;
import net.jqwik.api.ShrinkingDistance;

/** Lets jqwik take a {@link Shrinker}'s steps. */
record ShrinkableProgram(Shrinker shrinker) implements Shrinkable<CompiledProgram> {
    @Override
    public CompiledProgram value() {
        return shrinker.compiled();
    }

    @Override
    public Stream<Shrinkable<CompiledProgram>> shrink() {
        return shrinker.steps().map(ShrinkableProgram::new);
    }

    @Override
    public ShrinkingDistance distance() {
        return ShrinkingDistance.of(value().program().tree().toString().length());
    }
}
