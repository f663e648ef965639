/** The optimiser: one pass in each file, and the analyses that they share. {@link dev.culebra.opt.Pass} lists them. */
@NullMarked
package dev.culebra.opt;

import org.jspecify.annotations.NullMarked;
