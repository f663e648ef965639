/**
 * {@link java.lang.Math}'s inexact functions in plain Java, which the compiler inlines and vectorises like users' code.
 *
 * <p>The code is written for vector lanes. Common arguments run straight through; an unusual one takes a short arm
 * that a vector skips when no lane needs it; tables have 16 entries, so that a look-up is a permute. A helper returns
 * one value, and the compiler merges what two helpers both compute. Every static array is constant.
 */
@NullMarked
package dev.culebra.math;

import org.jspecify.annotations.NullMarked;
