/** All that is known of the JDK beyond its specification. Each probe tries the running JDK, and turns its feature off if it fails. */
@NullMarked
package dev.culebra.probe;

import org.jspecify.annotations.NullMarked;
