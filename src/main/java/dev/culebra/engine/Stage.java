package dev.culebra.engine;

import dev.culebra.ir.Program;
import org.jspecify.annotations.Nullable;

/** A kernel as one step of its compilation left it, and the time that the step took. Only IR has a program. */
public record Stage(String name, String text, @Nullable Program program, long nanos) {}
