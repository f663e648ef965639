/** Facts about IR that the optimiser, the vectoriser and the back end share. Nothing here changes a function. */
@NullMarked
package dev.culebra.analysis;

import org.jspecify.annotations.NullMarked;
