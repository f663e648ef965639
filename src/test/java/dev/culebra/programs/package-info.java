/**
 * Random Java programs, run on the JVM and on engines of each kind, which must agree.
 *
 * <p>{@code Generator} expands grammar.txt from a program's number, {@code Javac} compiles many programs at once,
 * {@code Comparison} runs one in some {@code Setup}s on several {@code Inputs}, and {@code Shrinker} cuts a failure
 * down. {@code ProgramsTest} is the property around them, and {@code Campaign} the long run.
 */
package dev.culebra.programs;
