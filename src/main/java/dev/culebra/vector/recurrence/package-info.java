/** The kinds of value that a loop may carry from one iteration to the next, one in each file. */
@NullMarked
package dev.culebra.vector.recurrence;

import org.jspecify.annotations.NullMarked;
