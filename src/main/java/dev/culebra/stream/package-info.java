/**
 * Sequential streams as plain loops, which are translated in place of the JDK's. A pipeline is a chain of {@link
 * dev.culebra.stream.Flow}s, and a terminal operation pushes its elements through a chain of {@link
 * dev.culebra.stream.Sink}s. Every element is an object, since a box costs native code nothing.
 *
 * <p>After an exit Java goes on in this code as it does in the program's own, with real flows and sinks. The program never
 * sees those, because what it holds is a stream, and a stream that Java must see is made by the JDK from the start.
 */
@NullMarked
package dev.culebra.stream;

import org.jspecify.annotations.NullMarked;
