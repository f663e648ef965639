package dev.culebra.binding;

/**
 * The class that a call is certain to initialise before it has had any effect. Initialising it and then starting the
 * call is exactly what Java does, unless the initialiser changes something that the call would have read before.
 *
 * @param readSharedState whether the call first reads a field that is not final, or the contents of a static
 * @param readElements whether it first reads the contents of an array, list or buffer that it was given
 * @param mayUseInexactMath whether it may call {@code Math.exp} or its kin, before or after the use
 */
public record DueClass(Class<?> type, boolean readSharedState, boolean readElements, boolean mayUseInexactMath) {}
