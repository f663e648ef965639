/** The building blocks of vector code: values in lanes, strips, and the state of one vector iteration. */
@NullMarked
package dev.culebra.vector.lanes;

import org.jspecify.annotations.NullMarked;
