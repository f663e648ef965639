/**
 * Random Java programs, run on the JVM, the interpreter, AVX2 and AVX-512, which must agree.
 *
 * <p>{@code Generator} expands grammar.txt from a program's number, {@code Javac} compiles many programs at once,
 * {@code Comparison} runs one on several {@code Inputs}, and {@code Shrinker} cuts a failure down. {@code Campaign} is
 * the loop around them.
 */
package dev.culebra.programs;
