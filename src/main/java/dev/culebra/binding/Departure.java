package dev.culebra.binding;

/**
 * What native code has handed to Java at an exit.
 *
 * @param frames outermost first
 */
@SuppressWarnings("ArrayRecordComponent")
public record Departure(JavaFrame[] frames, Exit.Reason reason) {}
