/** Warnings, the trace on standard error, flight recorder events and the map for {@code perf}. */
@NullMarked
package dev.culebra.engine.trace;

import org.jspecify.annotations.NullMarked;
