/** Takes a method or a program through the stages to a kernel, and reports on it. */
@NullMarked
package dev.culebra.engine.compile;

import org.jspecify.annotations.NullMarked;
