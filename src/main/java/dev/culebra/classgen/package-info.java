/** Writes and defines hidden classes, whose code HotSpot compiles with live objects as constants. */
@NullMarked
package dev.culebra.classgen;

import org.jspecify.annotations.NullMarked;
