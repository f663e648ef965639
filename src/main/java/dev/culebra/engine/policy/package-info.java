/** Decides when to compile, and whether native code or plain Java takes a call. */
@NullMarked
package dev.culebra.engine.policy;

import org.jspecify.annotations.NullMarked;
