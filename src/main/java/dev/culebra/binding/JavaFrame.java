package dev.culebra.binding;

import org.jspecify.annotations.Nullable;

/**
 * One frame of the inlined stack that native code has left, with real objects in it.
 *
 * @param places its locals and then its operand stack; a primitive is boxed as an int, long, float or double
 */
@SuppressWarnings("ArrayRecordComponent")
public record JavaFrame(ResumePoint point, @Nullable Object[] places) {}
