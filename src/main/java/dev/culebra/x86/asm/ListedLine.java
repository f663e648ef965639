package dev.culebra.x86.asm;

import org.jspecify.annotations.Nullable;

/** A line of a listing, and what {@link Assembler#annotate} attached to it. */
public record ListedLine(String text, @Nullable Object note) {}
