/** The pass that makes loops and recursion return to Java in time, and its estimates of their cost. */
@NullMarked
package dev.culebra.opt.safepoint;

import org.jspecify.annotations.NullMarked;
