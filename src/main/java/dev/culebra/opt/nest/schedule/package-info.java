/** The transformations of a loop nest, and the choice among them. */
@NullMarked
package dev.culebra.opt.nest.schedule;

import org.jspecify.annotations.NullMarked;
