/** The optimiser: passes from IR to IR, and their helpers. {@link dev.culebra.opt.Pass} lists them. */
@NullMarked
package dev.culebra.opt;

import org.jspecify.annotations.NullMarked;
