package dev.culebra.programs;

import java.util.List;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Supplier;

/** A program that javac has compiled. Each subject that it gives is a new {@link Copy}. */
record CompiledProgram(Program program, Supplier<Subject> copies) {
    Comparison compare(BiFunction<Long, Set<Trait>, List<Setup>> setups) {
        Set<Trait> traits = program.traits();
        return new Comparison(copies, program.number(), traits, setups.apply(program.number(), traits));
    }

    @Override
    public String toString() {
        return program.reproducer();
    }
}
