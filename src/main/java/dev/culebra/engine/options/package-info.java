/** What an engine was asked for: its options, the system properties, and the clock that tests can set. */
@NullMarked
package dev.culebra.engine.options;

import org.jspecify.annotations.NullMarked;
