/** A loop nest as a tree of statements with affine bounds and subscripts, and the dependence test on it. */
@NullMarked
package dev.culebra.opt.nest.model;

import org.jspecify.annotations.NullMarked;
