/** How the values and branches of one loop differ from iteration to iteration. */
@NullMarked
package dev.culebra.vector.analysis;

import org.jspecify.annotations.NullMarked;
