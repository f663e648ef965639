/** Runs Java from the middle of a method, in copies of methods that can also count branches and lead back to native code. */
@NullMarked
package dev.culebra.resume;

import org.jspecify.annotations.NullMarked;
