/** Compiled programs, native or interpreted, and one run of each. */
@NullMarked
package dev.culebra.engine.code;

import org.jspecify.annotations.NullMarked;
